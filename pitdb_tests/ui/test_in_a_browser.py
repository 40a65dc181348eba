"""`pitdb ui` in a real Chromium."""

import os
import re
import shutil
import signal
import subprocess
import sys

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from pitdb_tests.servers import free_port, program, wait_until
from pitdb_tests.support import ROOT

PATIENCE_MS = 180_000
LOOPBACK_ONLY = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
]


def answers(url):
    try:
        return httpx.get(f"{url}/server_info").is_success
    except httpx.TransportError:
        return False


@pytest.fixture
def page(demo_home, tmp_path):
    """On a home with no history of runs, so that whatever it shows was done in this browser."""
    chromium, port = program("chromium"), free_port()
    home = shutil.copytree(demo_home, tmp_path / "home", ignore=shutil.ignore_patterns("dagster"))
    command = [sys.executable, "-m", "pitdb", "ui", "--port", str(port), "--home", home]
    with (
        (tmp_path / "printed").open("w") as printed,
        subprocess.Popen(command, cwd=ROOT, stdout=printed, stderr=printed, start_new_session=True) as server,
    ):
        try:
            wait_until(lambda: answers(f"http://127.0.0.1:{port}"), "the UI answers")
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=chromium, args=LOOPBACK_ONLY)
                page = browser.new_page(base_url=f"http://127.0.0.1:{port}", viewport={"width": 1600, "height": 1000})
                page.set_default_timeout(PATIENCE_MS)
                expect.set_options(timeout=PATIENCE_MS)
                yield page
        finally:
            os.killpg(server.pid, signal.SIGKILL)


def test_a_year_is_materialized_from_the_ui_and_its_checks_pass(page, tmp_path):
    page.goto("/asset-groups")
    graph = page.locator("svg foreignObject")
    edges = [graph.get_by_text(group, exact=True).first.bounding_box()["x"] for group in ("raw", "stocks", "release")]
    assert edges == sorted(edges)

    page.goto("/assets/research/factor_panel")
    page.get_by_role("button", name="Materialize").first.click()
    page.get_by_role("button", name="Confirm").click()  # It has no record of the upstream assets.
    years = page.get_by_role("dialog").get_by_role("textbox").first
    years.fill("2023")
    years.press("Enter")
    page.get_by_role("button", name=re.compile("Launch (1 run|backfill)")).click()
    expect(page.get_by_role("dialog")).to_be_hidden()

    page.goto("/runs")
    expect(page.get_by_text("Success", exact=True).first).to_be_visible()
    page.goto("/assets/research/factor_panel?view=checks&checkDetail=replay_proof")
    expect(page.get_by_text("Built again with everything after a sampled cutoff erased")).to_be_visible()
    expect(page.get_by_text("Passed", exact=True)).to_be_visible()
    page.goto("/assets/research/factor_panel?view=events")
    expect(page.get_by_text("coverage by year").first).to_be_attached()
    assert "Warning" not in (tmp_path / "printed").read_text()
