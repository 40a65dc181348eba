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

from pitdb.orchestration.instance import open_instance
from pitdb.orchestration.runner import build
from pitdb.store.home import Home
from pitdb.store.releases import Releases
from pitdb.store.verify import verify_parts
from pitdb_tests import tiny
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
def home(tmp_path):
    home = Home(tmp_path / "home")
    tiny.adopt(home, "ABC.csv", tiny.daily_csv(), symbol="ABC")
    build(home)
    return home


@pytest.fixture
def page(home, tmp_path):
    chromium, port = program("chromium"), free_port()
    command = [sys.executable, "-m", "pitdb", "ui", "--port", str(port), "--home", home.path]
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


def test_a_damaged_year_and_then_the_whole_home_are_made_again(page, home, tmp_path):
    page.goto("/asset-groups")
    graph = page.locator("svg foreignObject")
    edges = [graph.get_by_text(group, exact=True).first.bounding_box()["x"] for group in ("raw", "stocks", "release")]
    assert edges == sorted(edges)

    release = Releases(home.storage).get()
    [year] = [part for part in release.tables["daily_returns"].parts if part.year == 2021]
    (home.path / year.key).chmod(0o644)
    (home.path / year.key).write_bytes(b"cut short")
    page.goto("/assets/public/daily_returns?view=partitions&partition=2021")
    expect(page.get_by_text("preview", exact=True).first).to_be_visible()
    page.get_by_role("button", name="Materialize").first.click()
    for question in ("Additional assets will be materialized", "have not been materialized yet"):  # No fails files.
        page.get_by_role("dialog").filter(has_text=question).get_by_role("button", name="Confirm").click()
    page.get_by_role("button", name=re.compile("Launch (1 run|backfill)")).click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    wait_until(lambda: not verify_parts(home.storage, release.parts).damaged, "the year is mended")

    with open_instance(home) as instance:
        wait_until(lambda: all(run.is_finished for run in instance.get_runs()), "the runs end")
        assert {run.status.value for run in instance.get_runs()} == {"SUCCESS"}
    page.goto("/assets/public/daily_returns?view=checks&checkDetail=replay_proof")
    expect(page.get_by_text("Passed", exact=True)).to_be_visible()
    expect(page.get_by_text("cutoffs", exact=True).first).to_be_visible()

    page.goto("/locations/pitdb.definitions/jobs/rebuild/playground")
    expect(page.get_by_role("button", name="Launch Run")).to_be_enabled()
    for folder in ("parsed", "tables"):
        shutil.rmtree(home.path / folder)
    page.get_by_role("button", name="Launch Run").click()
    expect(page.get_by_text("Success", exact=True).first).to_be_visible()
    assert home.storage.keys("parsed") and home.storage.exists(f"tables/daily_returns/{year.sha256}.parquet")
    page.goto("/assets/release/current")
    expect(page.get_by_text(f"Every checksum matches. Release {release.id} stays.").first).to_be_visible()
    assert not re.search("Warning|DEBUG", (tmp_path / "printed").read_text())
