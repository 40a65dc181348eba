"""The corpus, served on loopback at its real paths."""

import gzip

import polars as pl
from polars.testing import assert_frame_equal

from pitdb import connect
from pitdb.demo import LoopbackServer, Reply
from pitdb_tests.support import pitdb

APPLE = 320193


def replaying(corpus):
    """The newest capture of each URL."""
    listed = pl.read_csv(corpus / "starter.tsv", separator="\t", infer_schema=False).sort("captured")
    paths = dict(listed["url", "path"].iter_rows())

    def respond(request):
        if (path := paths.get(request.url.partition("&apikey=")[0])) is None:
            return Reply(b"", status=404)
        body = (corpus / path).read_bytes()
        return Reply(gzip.decompress(body) if path.endswith(".gz") else body)

    return LoopbackServer(respond)


def test_update_reaches_the_same_apple_figures_as_the_import(corpus, starter, tmp_path):
    with replaying(corpus) as server:
        limits = "".join(
            f"[providers.{name}]\nper_minute = 0\n" for name in ("sec", "finra", "fred", "french", "nasdaq")
        )
        (tmp_path / "pitdb.toml").write_text(f'base_url = "{server.url}"\n{limits}')
        pitdb("init", "--contact", "Test Person test@example.com", home=tmp_path)
        done = pitdb("update", "AAPL", home=tmp_path, expect=3)
    assert "fails_to_deliver" in done.stdout + done.stderr, "the corpus lacks files that should exist"

    columns = ("item", "period", "period_end", "value", "accession", "available_at")
    crawled, imported = (
        each.as_of("2025-01-01").table("fundamentals").filter(cik=APPLE).select(columns).sort(columns).collect()
        for each in (connect(tmp_path), starter)
    )
    assert 383_285e6 in crawled.filter(item="revenue", period="FY")["value"]
    assert_frame_equal(crawled, imported)
