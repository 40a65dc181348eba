"""The manual is whole: generated parts are current, and links lead somewhere."""

import re

import pytest

from pitdb.engine.catalog import built_in
from pitdb.research.panel.factors import FACTORS
from pitdb_tests.docs import generating
from pitdb_tests.docs.manual import PAGES, prose_of
from pitdb_tests.support import ROOT


@pytest.mark.parametrize("page", generating.PAGES, ids=lambda page: page.name)
def test_generated_parts_are_current(page):
    assert page.read_text() == generating.regenerated(page), "Run `make docs`."


def test_every_table_and_factor_is_documented():
    factors, dictionary = (page.read_text() for page in generating.PAGES)
    assert [each.name for each in FACTORS if f"| `{each.name}` |" not in factors] == []
    assert [
        name for name, table in built_in().released_tables.items() if f"## {table.full_name}\n" not in dictionary
    ] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose_of(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
