import msgspec
import polars as pl
import pytest

import pitdb
from pitdb.engine.workspace import Workspace
from pitdb.errors import UsageError
from pitdb.release.promotion import roll_back
from pitdb.release.pruning import prunable
from pitdb.store.diff import difference
from pitdb.store.parts import write_part
from pitdb.store.releases import ReleasedTable, Releases
from pitdb.store.verify import verify_parts
from pitdb_tests.forks import command
from pitdb_tests.team.comparing import flip_a_byte


def files(home, *folders):
    return {key: home.storage.sha256(key) for folder in folders for key in home.storage.keys(folder)}


def test_a_pinned_release_is_listed_opened_and_compared_by_its_name(copy_of):
    home = copy_of("second")
    first, second = (each.id for each in Releases(home.storage).all())
    command("releases", "pin", "paper", "--release", first, home=home.path)
    assert pitdb.connect(home.path, release="paper").release == first
    listed = [line.split() for line in command("releases", home=home.path).stdout.splitlines()]
    assert [(line[0], line[-1]) for line in listed[1:]] == [(first, "paper"), (second, "current")]
    changes = [line.split() for line in command("releases", "diff", "paper", home=home.path).stdout.splitlines()]
    assert ["prices", "19", "0", "0"] in changes
    assert "xbrl_facts" not in str(changes)


def test_a_name_is_never_a_path_and_never_moves(copy_of):
    releases = Releases(copy_of("second").storage)
    first, second = releases.all()
    releases.pin("paper", first)
    for name in ("../x", "", "paper", first.id):
        with pytest.raises(UsageError):
            releases.pin(name, second)
    assert releases.pins() == {"paper": first.id}


def test_a_diff_follows_keys_with_nulls_across_years(home):
    def table(key, *years):
        parts = [write_part(home.storage, "tables/t", pl.DataFrame(rows), 2020 + at) for at, rows in enumerate(years)]
        return ReleasedTable("public", "", [], key, None, parts)

    old = [{"id": [1, 2, None], "value": [1, 2, 3]}, {"id": [4, 5], "value": [4, 5]}]
    new = [{"id": [1, None], "value": [1, 30]}, {"id": [2, 6, 7], "value": [2, 6, 7]}]
    assert difference(home.storage, table(["id"], *old), table(["id"], *new)) == (2, 1, 2, "")
    assert difference(home.storage, table([], {"x": [1, 1, 2]}), table([], {"x": [1, 3], "y": [0, 0]})) == (
        1,
        0,
        2,
        "+y",
    )
    assert difference(home.storage, None, table(["id"], *new)) == (5, 0, 0, "")


def test_pruning_spares_the_current_release_and_pinned_ones(copy_of):
    releases = Releases((home := copy_of("second")).storage)
    first, second = releases.all()
    third = releases.write(msgspec.structs.replace(second, id="99990101-000000-abcdef"))
    assert prunable(releases, keep=2) == []
    assert prunable(releases, keep=1) == [first.id]
    roll_back(home)
    assert prunable(releases, keep=1) == [second.id]
    releases.pin("paper", second)
    assert prunable(releases, keep=1) == []
    for name, state in (("paper", "pinned"), (first.id, "current")):
        with pytest.raises(UsageError, match=state):
            prunable(releases, 1, [third.id, name])


def test_pruning_frees_only_what_nothing_needs(copy_of):
    releases = Releases((home := copy_of("second")).storage)
    first, second = releases.all()
    raw, tables = files(home, "raw"), files(home, "tables")
    assert first.id in command("releases", "prune", "--keep", "1", home=home.path).stdout
    assert releases.ids() == [second.id]
    assert not (home.path / "releases" / first.id).exists()
    assert files(home, "raw") == raw
    assert files(home, "tables").keys() < tables.keys()
    workspace = Workspace(home)
    assert workspace.stale() == {}
    assert not verify_parts(home.storage, second.parts).damaged
    assert all(map(home.storage.exists, [*workspace.dev.keys(), *workspace.parsed.keys()]))


def test_an_old_release_is_reproduced_and_restored_without_touching_the_rest(copy_of):
    home = copy_of("second")
    first = Releases(home.storage).all()[0]
    before = files(home, "raw", "dev", "parsed", "tables", "releases")
    flip_a_byte(home.path / first.tables["prices"].parts[-1].key)
    said = command("rebuild", "--release", first.id, home=home.path).stdout
    assert said.count("matches") == len(first.tables)
    assert files(home, "raw", "dev", "parsed", "tables", "releases") == before
    assert not (home.path / "scratch").exists()
