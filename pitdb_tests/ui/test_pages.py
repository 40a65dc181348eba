"""The report and a company's page, in a real Chromium."""

import pytest
from playwright.sync_api import sync_playwright

from pitdb_tests import tiny
from pitdb_tests.forks import command
from pitdb_tests.servers import program
from pitdb_tests.ui.test_in_a_browser import LOOPBACK_ONLY

pytestmark = pytest.mark.xdist_group("pages")

NAME = "<img src=x onerror=alert(1)> $x$ & Sons"


@pytest.fixture
def opened():
    """Opens a file, which must ask for nothing else."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=LOOPBACK_ONLY)

        def open_page(path):
            page, asked = browser.new_page(), []
            page.on("request", lambda request: asked.append(request.url))
            page.goto(path.as_uri())
            assert [url for url in asked if not url.startswith("data:")] == [path.as_uri()]
            return page

        yield open_page
        browser.close()


def test_the_demos_pages(demo_home, tmp_path, opened):
    command("report", "--output", tmp_path / "report.html", home=demo_home)
    page = opened(tmp_path / "report.html")
    assert page.locator("svg:visible").count() >= 4
    assert "SIMULATED" in page.inner_text("body")
    assert page.locator("svg text", has_text="be_me and HML").count() == 1

    command("company", "ZRST", "--html", tmp_path / "company.html", home=demo_home)
    page = opened(tmp_path / "company.html")
    assert page.locator("svg:visible").count() == 2
    assert page.locator("td small", has_text="first").count() > 0
    assert page.locator("a[href^='https://www.sec.gov/Archives/edgar/data/9000004/']").count() > 10


def test_a_name_stays_text_and_a_home_with_no_prices_says_so(home, tmp_path, opened):
    tiny.adopt(home, "tickers.json", tiny.ticker_file((7, NAME, "AAA")))
    tiny.adopt(home, "facts.json", tiny.company_facts(7, ("0000000007-21-000001", "2021-02-01", "2020-12-31", 5)))
    assert tiny.released(home).history("accounting_factors").collect().height == 1
    command("company", "AAA", "--html", tmp_path / "company.html", home=home.path)
    page = opened(tmp_path / "company.html")
    assert (page.inner_text("h1"), page.locator("img").count()) == (NAME, 0)
    command("report", "--output", tmp_path / "report.html", home=home.path)
    assert "There are no prices" in opened(tmp_path / "report.html").inner_text("body")


def test_status_fits_a_screen(demo_home):
    assert len(command("status", home=demo_home).stdout.splitlines()) <= 24
