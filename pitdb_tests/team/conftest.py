import shutil

import psycopg
import pytest
from filelock import FileLock

from pitdb.release.promotion import promote
from pitdb.store.home import POSTGRES_VARIABLE, Home
from pitdb_tests import tiny
from pitdb_tests.servers import Minio, Postgres, Redis
from pitdb_tests.team.comparing import second_file


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def minio():
    with Minio() as server:
        yield server


@pytest.fixture(scope="session")
def redis():
    with Redis() as server:
        yield server


@pytest.fixture
def database(postgres, monkeypatch):
    """A connection to a new database, which pitdb is told to use."""
    monkeypatch.setenv(POSTGRES_VARIABLE, url := postgres.new_database())
    with psycopg.connect(url, autocommit=True) as connection:
        yield connection


@pytest.fixture
def bucket(minio, monkeypatch):
    for name, value in minio.variables.items():
        monkeypatch.setenv(name, value)
    return minio.new_bucket()


@pytest.fixture(scope="session")
def stages(tmp_path_factory):
    """Copies of one tiny home: `first` has a release, `built` a dev build with more rows, `second` both releases."""
    run = tmp_path_factory.getbasetemp()
    folder = (run.parent if run.name.startswith("popen") else run) / "stages"
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "second").exists():
            _make_stages(folder)
    return folder


@pytest.fixture
def copy_of(stages, tmp_path):
    return lambda stage, name="home": Home(shutil.copytree(stages / stage, tmp_path / name))


def _make_stages(folder):
    folder.mkdir(exist_ok=True)
    home = Home(folder / "making")
    tiny.adopt(home, "AAA.csv", tiny.daily_csv(), symbol="AAA")
    tiny.adopt(home, "facts.json", tiny.company_facts(7, ("0000000007-21-000001", "2021-02-01", "2020-12-31", 5)))
    tiny.build(home)
    promote(home)
    shutil.copytree(home.path, folder / "first")
    second_file(home)
    tiny.build(home)
    shutil.copytree(home.path, folder / "built")
    promote(home)
    home.path.rename(folder / "second")
