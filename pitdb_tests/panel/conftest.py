import shutil

import pytest

from pitdb.store.home import Home
from pitdb_tests.panel import world


@pytest.fixture(scope="session")
def tables():
    return world.invent()


@pytest.fixture(scope="session")
def world_home(tmp_path_factory, tables):
    home = Home(tmp_path_factory.mktemp("world"))
    world.panel_of(home, tables)
    return home


@pytest.fixture(scope="session")
def panel(world_home):
    return world.panel_of(world_home)


@pytest.fixture
def built_home(tmp_path, world_home):
    """A copy that a test may change."""
    return Home(shutil.copytree(world_home.path, tmp_path / "world"))
