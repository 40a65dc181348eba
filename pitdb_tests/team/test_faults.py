import random
import shutil
import subprocess
import sys

import pytest

import pitdb
from pitdb.engine.reset import forget_build
from pitdb.errors import DamagedArchive
from pitdb.release.promotion import promote, roll_back
from pitdb.store.home import Home
from pitdb.store.ledger import ledger_pages, read_ledger
from pitdb.store.releases import Releases
from pitdb.store.verify import verify_archive, verify_parts
from pitdb_tests import tiny
from pitdb_tests.forks import Running, command, die, fill_the_disk, start
from pitdb_tests.team.comparing import checksums, flip_a_byte, second_file

# Where the second file is written on its way to a release, and at least how many moments each stage has.
STAGES = {"raw/": 9, "parsed/": 6, "tables/": 12, "dev/": 24, "releases/2": 60, "releases/i": 3, "releases/c": 3}
KILLS = [
    (under, moment)
    for (under, moments), kills in zip(STAGES.items(), (8, 4, 5, 5, 3, 2, 3), strict=True)
    for moment in sorted(random.Random(under).sample(range(moments), kills))
]


def update(path):
    second_file(home := Home(path))
    tiny.build(home)
    promote(home)


def contents(place):
    """The manifest says when each file arrived, so only its length can be the same in two homes."""
    return checksums(place, but=["manifest"]), pitdb.connect(place).history("manifest").collect().height


def assert_whole(home):
    release = Releases(home.storage).get()
    assert verify_parts(home.storage, release.parts).damaged == []
    assert verify_archive(home.storage, release).damaged == []


@pytest.mark.parametrize(("under", "moment"), KILLS)
def test_a_kill_leaves_a_whole_release_and_the_next_run_finishes(copy_of, stages, under, moment):
    home = copy_of("first")
    Running(update, home.path, fault=(die, under, moment)).finish(expect=-9)
    assert_whole(home)
    assert contents(home.path) in (contents(stages / "first"), contents(stages / "second"))

    update(home.path)
    assert_whole(home)
    assert contents(home.path) == contents(stages / "second")
    assert verify_archive(home.storage, None).unlisted == []


def test_a_full_disk_and_a_kill_then_two_builds_at_once_end_in_one_sound_release(copy_of, stages, tmp_path):
    home = copy_of("first")
    first = pitdb.connect(home.path).release
    arguments = ("import", stages / "BBB.csv", "--symbol", "BBB", "--captured", "2022-05-31")
    for under in ("raw/", "tables/"):
        said = command(*arguments, home=home.path, fault=(fill_the_disk, under, 1), expect=1).stderr
        assert "The disk is full" in said
        assert "Nothing is lost" in said
    assert not list(home.path.glob("*/.drafts/*"))
    command(*arguments, home=home.path, fault=(die, "dev/", 4), expect=-9)
    assert pitdb.connect(home.path).release == first

    said = [each.finish().stdout for each in [start(*arguments, home=home.path) for _ in range(2)]]
    assert all(pitdb.connect(home.path).release in each for each in said)
    assert len(Releases(home.storage).ids()) == 2
    assert_whole(home)
    assert checksums(home.path)["prices"] == checksums(stages / "second")["prices"]


def test_verify_finds_a_flipped_byte_a_missing_file_and_an_unlisted_one(copy_of):
    home = copy_of("second")
    assert "3 matched, 0 missing, 0 mismatched, 0 unlisted" in command("verify", home=home.path).stdout
    flipped, missing, _ = home.storage.keys("raw/objects")
    flip_a_byte(home.path / flipped)
    (home.path / missing).unlink()
    (home.path / "raw/manifest/stray.txt").write_text("who put this here?")
    flip_a_byte(home.path / (part := Releases(home.storage).get().tables["prices"].parts[0].key))
    said = command("verify", home=home.path, expect=1).stdout.splitlines()
    assert said[:4] == [
        f"missing: {missing}",
        f"mismatched: {flipped}",
        "unlisted: raw/manifest/stray.txt",
        "1 matched, 1 missing, 1 mismatched, 1 unlisted",
    ]
    assert f"mismatched: {part}" in said


@pytest.mark.parametrize("folder", ["raw/objects", "raw/manifest", "raw/ids"])
@pytest.mark.parametrize("damage", [flip_a_byte, lambda path: path.unlink()], ids=["flipped", "missing"])
def test_a_rebuild_refuses_damaged_raw_data(copy_of, folder, damage):
    home = copy_of("second")
    before = Releases(home.storage).ids()
    damage(home.path / (key := home.storage.keys(folder)[-1]))
    assert key in command("rebuild", "--allow-shrink", home=home.path, expect=1).stderr
    assert Releases(home.storage).ids() == before


@pytest.mark.parametrize("lost", [0, -1])
def test_no_id_is_minted_while_a_ledger_page_is_missing(copy_of, lost):
    home = copy_of("second")
    (home.path / ledger_pages(home.storage)[lost]).unlink()
    forget_build(home)
    with pytest.raises(DamagedArchive, match="id ledger"):
        tiny.build(home)
    assert len(ledger_pages(home.storage)) == 1


def test_a_gap_in_the_ledger_shows_without_any_release(copy_of):
    home = copy_of("second")
    shutil.rmtree(home.path / "releases")
    (home.path / ledger_pages(home.storage)[0]).unlink()
    assert verify_archive(home.storage, None).missing == ["raw/ids/00000000-*.jsonl"]
    with pytest.raises(DamagedArchive, match="00000000"):
        read_ledger(home.storage)


@pytest.mark.parametrize(
    ("folder", "says"), [("tables/prices", "is made again"), ("releases/2*/public/prices", "is no backup")]
)
def test_a_promotion_over_a_damaged_table_file_says_so_and_gives_a_whole_release(copy_of, caplog, folder, says):
    home = copy_of("built")
    for path in home.path.glob(f"{folder}/*"):
        flip_a_byte(path)
    promote(home)
    assert says in caplog.text
    assert_whole(home)


def test_a_promotion_refuses_a_damaged_manifest(copy_of):
    home = copy_of("built")
    for path in home.path.glob("raw/manifest/*/*/*"):
        flip_a_byte(path)
    with pytest.raises(DamagedArchive, match="mismatched"):
        promote(home)
    assert len(Releases(home.storage).ids()) == 1


def test_a_rollback_refuses_a_damaged_release(copy_of):
    home = copy_of("second")
    first, second = Releases(home.storage).all()
    (home.path / first.parts[0].key).unlink()
    with pytest.raises(DamagedArchive, match=f"rebuild --release {first.id}"):
        roll_back(home)
    assert pitdb.connect(home.path).release == second.id


def test_a_rebuild_restores_what_it_can_and_replaces_a_release_that_it_cannot(copy_of, stages):
    home = copy_of("built")
    same, changed = Releases(home.storage).get().tables["prices"].parts
    for part in (same, changed):
        flip_a_byte(home.path / part.key)
    done = command("rebuild", home=home.path)
    assert f"Restored {same.key}" in done.stdout
    assert "It cannot be a backup" in done.stderr
    assert_whole(home)
    assert checksums(home.path) == checksums(stages / "second")


def test_nothing_in_raw_can_be_replaced_or_removed(copy_of):
    storage = copy_of("first").storage
    content = storage.read(key := storage.keys("raw/objects")[0])
    assert not storage.put_once(key, b"other")
    for attempt in (lambda: storage.put(key, b"other"), lambda: storage.delete(key)):
        with pytest.raises(PermissionError):
            attempt()
    assert storage.read(key) == content


def test_reading_a_local_release_loads_no_library_of_team_mode(stages):
    reading = "import sys, pitdb; pitdb.connect(sys.argv[1]).as_of().sql('from prices'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", reading, stages / "first"], text=True).split()
    assert {"boto3", "psycopg", "dagster", "celery"}.isdisjoint(loaded)
