import pytest

from pitdb_tests.team.conftest import copy_of, stages

__all__ = ["copy_of", "stages"]


@pytest.fixture
def first(copy_of):
    """A home with one release, of AAA's prices and one company's facts."""
    return copy_of("first")
