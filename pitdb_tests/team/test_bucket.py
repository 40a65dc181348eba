import hashlib
import io
from types import SimpleNamespace

import msgspec
import polars as pl
import pytest

import pitdb
from pitdb.errors import Unavailable, UsageError
from pitdb.ingest import inbox
from pitdb.orchestration.inbox_job import inbox_job
from pitdb.release.promotion import promote
from pitdb.settings import Settings
from pitdb.store import bucket as bucket_module
from pitdb.store.home import Home, storage_at
from pitdb_tests import tiny
from pitdb_tests.forks import command, start
from pitdb_tests.servers import PASSWORD, wait_until
from pitdb_tests.team.comparing import assert_same_rows, checksums, second_file

DEMO = ("demo", "--companies", "2", "--first-year", "2023")


def home_on(bucket, path, settings=None):
    Home(path).save_settings(msgspec.structs.replace(settings or Settings(), storage=bucket))
    return Home(path)


def upload(source, home, *folders):
    for key in (key for folder in folders for key in source.storage.keys(folder)):
        home.storage.put_once(key, source.storage.read(key))


def test_the_server_itself_keeps_a_raw_object_from_being_overwritten(bucket):
    storage = storage_at(bucket)
    assert [storage.put_once("raw/objects/x", content) for content in (b"first", b"second")] == [True, False]
    for attempt in (lambda: storage.put("raw/objects/x", b"second"), lambda: storage.delete("raw/objects/x")):
        with pytest.raises(PermissionError):
            attempt()
    assert (storage.keys("raw"), storage.read("raw/objects/x")) == (["raw/objects/x"], b"first")


@pytest.mark.parametrize("largest_put", [1 << 30, 1 << 20])
def test_a_raced_write_is_tried_again_whole_or_in_parts(bucket, monkeypatch, largest_put):
    monkeypatch.setattr(bucket_module, "LARGEST_PUT_BYTES", largest_put)
    monkeypatch.setattr(bucket_module, "PART_BYTES", 5 << 20)
    storage, content = storage_at(bucket), bytes(6 << 20)
    conflicts = [(SimpleNamespace(status_code=409), {"Error": {"Code": "ConditionalRequestConflict"}})]
    for call in ("PutObject", "CompleteMultipartUpload"):
        storage._client.meta.events.register(
            f"before-call.s3.{call}", lambda **_: conflicts.pop() if conflicts else None
        )
    assert [storage.put_once("raw/objects/x", each) for each in (content, content + b"!")] == [True, False]
    assert (conflicts, storage.read("raw/objects/x")) == ([], content)
    assert storage.sha256("raw/objects/x") == hashlib.sha256(content).hexdigest()


def test_the_inbox_can_be_a_prefix_of_the_bucket(bucket, tmp_path, monkeypatch):
    monkeypatch.setattr(inbox, "_SECONDS_UNTOUCHED", -1)
    home = home_on(bucket, tmp_path / "home")
    home.storage.put("inbox/symbol=AAA/daily.csv", tiny.daily_csv().encode())
    home.storage.put("inbox/notes.txt", b"hello")
    result = inbox_job.execute_in_process(resources={"home": home}, raise_on_error=False)
    assert [event.asset_key.path[0] for event in result.get_asset_materialization_events()] == ["raw", "parsed"]
    folders = ("inbox", "inbox-done", "inbox-refused")
    filed = [[key.split("/", 2)[2] for key in home.storage.keys(folder)] for folder in folders]
    assert filed == [[], ["symbol=AAA/daily.csv"], ["notes.txt", "notes.txt.reason.txt"]]


def test_polars_takes_its_credentials_from_boto3_which_knows_profiles(bucket, monkeypatch):
    asked, provide = [], pl.CredentialProviderAWS.__call__
    monkeypatch.setattr(pl.CredentialProviderAWS, "__call__", lambda self: asked.append(self) or provide(self))
    pl.DataFrame({"x": 1}).write_parquet(content := io.BytesIO())
    (storage := storage_at(bucket)).put_once("tables/x.parquet", content.getvalue())
    assert storage.scan(["tables/x.parquet"]).collect().item() == 1
    assert asked


def test_a_bucket_is_not_mistaken_for_a_folder():
    with pytest.raises(UsageError, match="storage ="):
        Home("s3://research/pitdb")


def test_a_stopped_minio_is_named_and_blames_no_file(bucket, minio, stages, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    upload(Home(stages / "first"), home := home_on(bucket, tmp_path / "home"), "raw", "parsed", "dev", "tables")
    first = promote(home)
    second_file(home)
    read = home.storage.open
    with monkeypatch.context() as patch:
        patch.setattr(home.storage, "open", lambda key: (minio.stop(), read(key)))
        try:
            with pytest.raises(Unavailable):
                tiny.parse_all(home)
            said = command("rebuild", home=home.path, expect=1).stderr
        finally:
            minio.stop()
            minio.start()
    assert f"The bucket {bucket} cannot be used" in said
    assert pitdb.connect(bucket).release == first.id

    tiny.build(home)
    name, key = home.storage.locate(first.tables["prices"].parts[-1].key).removeprefix("s3://").split("/", 1)
    minio.client().put_object(Bucket=name, Key=key, Body=b"overwritten by someone")
    promote(home)
    assert "is no backup" in caplog.text
    assert checksums(bucket, but=["manifest"]) == checksums(stages / "second", but=["manifest"])
    assert pitdb.connect(bucket).as_of("2021-01-05").sql("select count(*) from prices").item() == 24


@pytest.fixture(scope="session")
def local(shared_home):
    """Of the session, so that it is made before any test points pitdb at a server."""
    return shared_home("small-demo", *DEMO)


def test_the_demo_gives_the_same_tables_on_minio_and_two_workers_of_which_one_is_killed(
    local, bucket, database, redis, tmp_path
):
    env = {"PITDB_CELERY_URL": redis.url}
    main = home_on(bucket, tmp_path / "main")
    homes = [home_on(bucket, tmp_path / name, Home(local).settings) for name in ("one", "two")]
    workers = [start("worker", home=home.path, env=env) for home in homes]
    build = start(*DEMO, home=main.path, env=env)
    try:
        wait_until(lambda: "Taking" in workers[0].said("stdout") or not build.process.is_alive(), "a step is taken")
        workers[0].process.kill()
        said = build.finish().stderr
    finally:
        for each in (*workers, build):
            each.process.kill()
    assert "died. Sending the step again." in said
    assert checksums(bucket, but=["manifest"]) == checksums(local, but=["manifest"])
    assert not (main.path / "raw").exists()
    assert any(b"Building prices" in main.storage.read(key) for key in main.storage.keys("logs"))
    assert_same_rows(database, pitdb.connect(bucket))
    stored = database.execute("select event from dagster.event_logs union all select run_body from dagster.runs")
    assert PASSWORD not in str(stored.fetchall())
