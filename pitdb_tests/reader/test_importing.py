import subprocess
import sys

FORKING = """
import multiprocessing, pitdb, pitdb.cli, polars
child = multiprocessing.get_context("fork").Process(target=lambda: polars.LazyFrame({"a": [2, 1]}).sort("a").collect())
child.start()
child.join(60)
child.kill()
raise SystemExit(child.exitcode != 0)
"""


def test_a_program_can_fork_after_importing_pitdb():
    """A fork hangs once Polars has started its threads, so nothing may be computed on import."""
    assert subprocess.run([sys.executable, "-c", FORKING]).returncode == 0
