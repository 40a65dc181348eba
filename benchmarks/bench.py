"""What the rows share: the size, the folder that is kept between runs, and the peers' environments."""

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.markets import add_raw, archive_of
from benchmarks.measuring import Cost, pitdb, require, run
from pitdb_tests.support import CORPUS

SIDES = Path(__file__).parent / "sides"
_PEERS = {"edgartools": "edgartools==5.62.1", "qlib": "pyqlib==0.9.7"}


class Skipped(Exception):
    """The row needs something that this machine lacks."""


@dataclass(frozen=True)
class Bench:
    work: Path
    companies: int
    runs: int
    days_per_build: int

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

    def copy(self, home: Path, name: str) -> Path:
        """A copy of a home. Raw files and Parquet files are never written into, so links stand in for them."""

        def link_or_copy(source: str, target: str) -> None:
            (os.link if source.endswith((".zst", ".parquet")) else shutil.copy2)(source, target)

        return shutil.copytree(home, self.empty(name), copy_function=link_or_copy, dirs_exist_ok=True)

    def unbuilt_home(self, companies: int) -> Path:
        home = self.empty(f"home-{companies}")
        add_raw(archive_of(self.work, companies) / "first", home)
        return home

    def built_home(self, companies: int) -> Path:
        """The one that an earlier row or run left, if it has a release, brought up to date with the code."""
        home = self.work / f"home-{companies}"
        build(home if (home / "releases").exists() else self.unbuilt_home(companies))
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
    return pitdb("build", "--home", home)


def require_equals_a_rebuild(home: Path) -> None:
    verdicts = pitdb("rebuild", "--no-promote", "--home", home).output
    require("matches" in verdicts and "differs" not in verdicts, f"An update differs from a rebuild:\n{verdicts}")
