"""Runs commands in forks of a warm process, which saves seconds of imports, and can make their writes fail."""

import errno
import itertools
import multiprocessing
import os
import signal
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

from pitdb.cli import main
from pitdb.store import storage

_FORKS = multiprocessing.get_context("forkserver")
# Only modules that compute nothing on import: a fork hangs once Polars has started its threads.
_FORKS.set_forkserver_preload(
    [__name__, "dagster", "exchange_calendars", "hypothesis", "pandera.polars", "psycopg", "pytest"]
)


class Running:
    def __init__(self, work, *arguments, env=None, fault=None):
        self._folder = tempfile.TemporaryDirectory()
        given = (work, arguments, Path(self._folder.name), {**os.environ, **(env or {})}, fault)
        self.process = _FORKS.Process(target=_child, args=given, daemon=True)
        self.process.start()

    def said(self, stream):
        file = Path(self._folder.name, stream)
        return file.read_text() if file.exists() else ""

    def finish(self, expect=0):
        self.process.join(600)
        self.process.kill()
        done = SimpleNamespace(stdout=self.said("stdout"), stderr=self.said("stderr"))
        assert self.process.exitcode == expect, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        assert "unexpectedly" not in done.stderr
        return done


def start(*arguments, home, env=None, fault=None):
    return Running(_command, *arguments, "--home", home, env=env, fault=fault)


def command(*arguments, home, expect=0, env=None, fault=None):
    return start(*arguments, home=home, env=env, fault=fault).finish(expect)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_the_disk():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def _command(*arguments):
    sys.argv = ["pitdb", *map(str, arguments)]
    main()


def _child(work, arguments, folder, env, fault):
    os.environ.clear()
    os.environ.update(env)
    for stream, descriptor in (("stdout", 1), ("stderr", 2)):
        os.dup2(os.open(folder / stream, os.O_WRONLY | os.O_CREAT), descriptor)
    if fault:
        _plant(*fault)
    work(*arguments)


def _plant(strike, under, moment):
    """Strikes at a moment among the writes under a key's prefix. Each has three: before, drafted and done."""
    moments, draft = itertools.count(), storage.LocalStorage._draft.__wrapped__

    def tick(key):
        if key.startswith(under) and next(moments) >= moment:
            strike()

    def drafting(self, key):
        tick(key)
        for path in draft(self, key):
            path.write_bytes(b"half a fi")
            try:
                tick(key)
            finally:
                path.unlink()
            yield path
        tick(key)

    storage.LocalStorage._draft = storage.contextmanager(drafting)
