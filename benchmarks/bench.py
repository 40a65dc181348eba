"""What the rows share: the size, the folder that is kept between runs, and the peers' environments."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.markets import add_raw, archive_of
from benchmarks.measuring import Cost, python, run
from pitdb_tests.support import CORPUS

SIDES = Path(__file__).parent / "sides"
_PEERS = {"edgartools": "edgartools==5.62.1", "qlib": "pyqlib==0.9.7"}
_BUILD = "import sys, pitdb.cli.building as b, pitdb.store.home as h; b.build_and_report(h.Home(sys.argv[1]))"


class Skipped(Exception):
    """The row needs something that this machine lacks."""


@dataclass(frozen=True)
class Bench:
    work: Path
    companies: int
    runs: int

    @property
    def tenth(self) -> int:
        return max(1, self.companies // 10)

    @property
    def corpus(self) -> Path:
        if not CORPUS.is_dir():
            raise Skipped(f"there is no corpus of real files at {CORPUS}")
        return CORPUS

    def empty(self, name: str) -> Path:
        shutil.rmtree(folder := self.work / name, ignore_errors=True)
        folder.mkdir(parents=True)
        return folder

    def unbuilt_home(self, companies: int) -> Path:
        home = self.empty(f"home-{companies}")
        add_raw(archive_of(self.work, companies) / "first", home)
        return home

    def built_home(self, companies: int) -> Path:
        """The one that an earlier row left, if it has a release."""
        if not ((home := self.work / f"home-{companies}") / "releases").exists():
            build(self.unbuilt_home(companies))
        return home

    def peer(self, name: str) -> Path:
        """The Python of an environment of its own."""
        folder = self.work / name
        if not (folder / "ready").exists():
            run(sys.executable, "-m", "venv", folder)
            run(folder / "bin/python", "-m", "pip", "install", _PEERS[name])
            (folder / "ready").touch()
        return folder / "bin/python"


def build(home: Path) -> Cost:
    """All that `pitdb update` does after its crawl, in a new process."""
    return python("-c", _BUILD, home)
