"""The lines with which `update` and `import` say what they brought."""

from collections.abc import Iterator

from pitdb.progress import counted, some_of
from pitdb.release.changes import Changes

_MOST_REASONS = 8
_MOST_SYMBOLS = 200


def brought(changes: Changes) -> Iterator[str]:
    added = {
        "stock": changes.stocks_added(),
        "bar": changes.rows_added("prices"),
        "filing": changes.rows_added("filings"),
        "XBRL fact": changes.rows_added("xbrl_facts"),
    }
    yield f"Added {', '.join(counted(count, noun) for noun, count in added.items())}."
    if (rejected := changes.rejected()).height:
        yield f"Rejected {counted(int(rejected['rows'].sum()), 'row')}; meta.ingest_log has each:"
        yield from (f"  {rows:>9,} of {table}: {reason}" for table, reason, rows in rejected.head(_MOST_REASONS).rows())
        if (others := rejected.slice(_MOST_REASONS)).height:
            yield f"  {others['rows'].sum():>9,} for {counted(others.height, 'other reason')}"
        for (reason,), lost in changes.stocks_without_rows().group_by("reason", maintain_order=True):
            yield f"Lost every bar, because {reason}: {some_of(lost['symbol'].to_list(), _MOST_SYMBOLS)}."
    if (withheld := changes.withheld_returns()).height:
        kinds = ", ".join(f"{rows:,} {status}" for status, rows in withheld.rows())
        yield f"Withheld {counted(int(withheld['rows'].sum()), 'return')}: {kinds}. See meta.large_moves."
