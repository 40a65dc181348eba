import gc
import os
import runpy
from pathlib import Path

# On a few rows, handing work between threads costs more than the work. `support.pitdb` builds on every core.
os.environ["POLARS_MAX_THREADS"] = "1"

import pytest
from filelock import FileLock
from hypothesis import settings

import pitdb
from pitdb.store.home import Home
from pitdb_tests import support

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# No test may reach a user's own database, keys or cloud account.
for name in [name for name in os.environ if name.startswith(("AWS_", "APCA_")) or name.endswith("_API_KEY")]:
    del os.environ[name]
for name in ("PITDB_HOME", "PITDB_POSTGRES_URL", "PITDB_CELERY_URL", "DAGSTER_HOME"):
    os.environ.pop(name, None)
os.environ |= {"AWS_EC2_METADATA_DISABLED": "true", "DAGSTER_DISABLE_TELEMETRY": "true"}

# Nor any host but this one, from here or from a child. A proxy on loopback would be a way out.
for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[name]
LOOPBACK_ONLY = Path(__file__).parent / "loopback_only"
runpy.run_path(str(LOOPBACK_ONLY / "sitecustomize.py"))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(LOOPBACK_ONLY), os.environ.get("PYTHONPATH")]))


def pytest_collection_modifyitems(items):
    """The tests that start servers are the longest, so they go first, and none is left to run alone at the end."""
    items.sort(key=lambda item: item.path.parent.name not in ("team", "ui"))


def pytest_collection_finish():
    """As in the command line: no search for cycles among what the imports made."""
    gc.freeze()
    gc.set_threshold(100_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI allows no skips: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared_home(tmp_path_factory):
    """Makes a home once for all workers. Tests only read it; one that writes takes a copy.

    PITDB_TEST_HOMES names a folder in which to keep the homes between runs, which then build only what changed.
    """
    run = tmp_path_factory.getbasetemp()
    run = run.parent if "PYTEST_XDIST_WORKER" in os.environ else run

    def make(name, *arguments):
        home = Path(os.environ.get("PITDB_TEST_HOMES", run)) / name
        with FileLock(run / f"{name}.lock"):
            if not (run / f"{name}.made").exists():
                support.pitdb(*arguments, home=home)
                (run / f"{name}.made").touch()
        return home

    return make


@pytest.fixture(scope="session")
def corpus():
    if not support.CORPUS.is_dir():
        pytest.skip(support.needs_corpus.kwargs["reason"])
    return support.CORPUS


@pytest.fixture(scope="session")
def starter_home(shared_home, corpus):
    return shared_home("starter", "import", "--list", corpus / "starter.tsv")


@pytest.fixture(scope="session")
def full_home(shared_home, corpus):
    return shared_home("full", "import", "--list", corpus / "full.tsv")


@pytest.fixture(scope="session")
def starter(starter_home):
    return pitdb.connect(starter_home)


@pytest.fixture(scope="session")
def full(full_home):
    return pitdb.connect(full_home)


@pytest.fixture
def home(tmp_path):
    """An empty home."""
    return Home(tmp_path / "home")


@pytest.fixture(scope="session")
def demo_home(shared_home):
    """What `pitdb demo` makes of `pitdb.demo.simulate()`."""
    return shared_home("demo", "demo")


@pytest.fixture(scope="session")
def demo(demo_home):
    return pitdb.connect(demo_home)
