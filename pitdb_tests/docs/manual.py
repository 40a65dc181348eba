"""The manual's pages, and the examples in them."""

import re

from pitdb_tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_BLOCK = re.compile(r"^```([^\n]*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def prose_of(page):
    return _BLOCK.sub("", page.read_text())


def blocks(page, language):
    """Examples that need a server are marked `py` or `pgsql`, and are left to the tests of team mode."""
    return [code for marked, code in _BLOCK.findall(page.read_text()) if marked == language]


def pages_with(*languages):
    return [page for page in PAGES if any(blocks(page, language) for language in languages)]
