"""Freezes a small simulated home in today's format: python -m pitdb_tests.formats.make_home

Run it once for each new format. The homes of earlier formats stay as they are, so it never replaces one.
"""

import tarfile
import tempfile
from pathlib import Path

from pitdb.demo import CORE, Size, captures, simulate
from pitdb.demo.home import claim_for_demo
from pitdb.formats import RAW_FORMAT, RELEASE_FORMAT, SETTINGS_FORMAT
from pitdb.ingest.importing import Wanted, import_files
from pitdb.release.promotion import promote
from pitdb.store.home import SETTINGS_FILE, Home
from pitdb.store.releases import Releases
from pitdb_tests import tiny


def make(folder):
    market, home, files = simulate(Size(companies=2, first_year=2023)), Home(folder / "home"), []
    claim_for_demo(home, market, "2 companies from 2023, seed 0")
    for number, each in enumerate(captures(market, CORE)):
        (path := folder / f"capture-{number}").write_bytes(each.body)
        files.append(Wanted(path, each.url, each.captured_at))
    assert import_files(home, files).refused == []
    tiny.build(home)
    Releases(home.storage).pin("frozen", promote(home))
    return home


if __name__ == "__main__":
    name = f"home-{max(RAW_FORMAT, RELEASE_FORMAT, SETTINGS_FORMAT)}.tar.xz"
    with tempfile.TemporaryDirectory() as scratch:
        made = make(Path(scratch))
        with tarfile.open(Path(__file__).with_name(name), "x:xz") as frozen:
            for key in (SETTINGS_FILE, *made.storage.keys("raw"), *made.storage.keys("releases")):
                frozen.add(made.path / key, key)
