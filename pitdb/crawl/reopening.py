"""Reopens requests that counted as finished, but are not: the reply does not parse, or the clock was wrong."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from pitdb.crawl.database import REQUESTS, CrawlStore
from pitdb.crawl.request import State
from pitdb.ingest.cache import Failure
from pitdb.progress import counted, progress

_ROW = REQUESTS.c
_NEVER_LANDED = {"landed_at": None, "complete_at": None}
_CLOCKS_DIFFER_BY = timedelta(hours=1)


def reopen_unreadable(database: CrawlStore, failures: Sequence[Failure]) -> None:
    """Goes by what the build could not parse, since parsing each reply as it lands would halve a crawl's speed."""
    is_finished = sa.or_(_ROW.state == State.LANDED, _ROW.state == State.CUT_SHORT)
    causes = {(failure.source, failure.sha256): failure.cause for failure in failures}
    if not causes:
        return
    with database.transaction() as connection:
        replies = connection.execute(sa.select(_ROW.id, _ROW.source, _ROW.sha256).where(is_finished))
        found = [{"row": row, "detail": causes[key]} for row, *reply in replies if (key := tuple(reply)) in causes]
        if found:
            reopen = sa.update(REQUESTS).where(_ROW.id == sa.bindparam("row"), is_finished)
            connection.execute(reopen.values(state=State.UNREADABLE, **_NEVER_LANDED), found)


def reopen_from_the_future(database: CrawlStore, now: datetime) -> None:
    is_ahead = (_ROW.tried_at > (now + _CLOCKS_DIFFER_BY).timestamp(), _ROW.state != State.CLAIMED)
    with database.transaction() as connection:
        summary = sa.select(sa.func.count(), sa.func.max(_ROW.tried_at), sa.func.max(_ROW.url)).where(*is_ahead)
        count, latest, example = connection.execute(summary).one()
        if not count:
            return
        detail = f"last fetched under a clock that said {datetime.fromtimestamp(latest, UTC):%Y-%m-%d}"
        as_new = {"asked_at": now.timestamp(), "tried_at": 0, **_NEVER_LANDED}
        connection.execute(sa.update(REQUESTS).where(*is_ahead).values(state=State.MISDATED, detail=detail, **as_new))
    progress.warning(
        "Due again, as dated in the future: %s %s, such as %s.", counted(count, "request"), detail, example
    )
