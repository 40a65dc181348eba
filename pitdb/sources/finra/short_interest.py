"""Short interest, twice a month: FINRA's files and the replies of its query API, which share their fields."""

from collections.abc import Iterable
from datetime import date

import polars as pl

from pitdb.clock import calendar
from pitdb.clock.availability import SHORT_INTEREST_LAG_SESSIONS
from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.datasets.short_selling import SHORT_POSITIONS
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import Crawl, History, Params, Scope, while_recent
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.finra.provider import FINRA

_FIRST_FILE = date(2017, 12, 29)
_MID_MONTH_DAY = 15
_FIELDS = {
    "symbolCode": "symbol",
    "issueName": "name",
    "marketClassCode": "market",
    "settlementDate": "settlement_date",
    "currentShortPositionQuantity": "shares_short",
    "previousShortPositionQuantity": "previous_shares_short",
    "averageDailyVolumeQuantity": "average_daily_volume",
    "stockSplitFlag": "split_flag",
    "revisionFlag": "revision_flag",
}
_EXCHANGES = {
    "NYSE": "NYSE",
    "AMEX": "NYSE American",
    "ARCA": "NYSE Arca",
    "BZX": "Cboe BZX",
    "NNM": "Nasdaq",
    "SC": "Nasdaq",
    "IEX": "IEX",
    "OTC": "OTC",
    "OTCBB": "OTC",
}


def _cycle_on_or_before(day: pl.Expr) -> pl.Expr:
    """The settlement date of the latest half month that has ended by then."""
    month_before = day.dt.month_start() - pl.duration(days=1)
    middle = day.dt.month_start() + pl.duration(days=_MID_MONTH_DAY - 1)
    nominal = pl.when(day == day.dt.month_end()).then(day).when(day >= middle).then(middle).otherwise(month_before)
    return calendar.trading_day_on_or_before(nominal)


def _published_cycles(scope: Scope) -> Iterable[Params]:
    days = pl.date_range(max(scope.since, _FIRST_FILE), scope.today, eager=True).to_frame("day")
    cycles = days.select(_cycle_on_or_before(pl.col("day")).alias("day").unique().sort(descending=True)).filter(
        pl.col("day") >= _FIRST_FILE,
        calendar.trading_days_after(pl.col("day"), SHORT_INTEREST_LAG_SESSIONS) <= scope.today,
    )
    return ({"day": f"{day:%Y%m%d}"} for day in cycles["day"])


def _is_short_interest(capture: Capture) -> bool:
    return b"currentShortPositionQuantity" in capture.head and b"symbolCode" in capture.head


@endpoint(
    FINRA,
    "https://cdn.finra.org/equity/otcmarket/biweekly/shrt{day}.csv",
    yields=(SHORT_POSITIONS, SYMBOL_EVIDENCE),
    recognises=lambda capture: _is_short_interest(capture) and not capture.is_json,
    crawl=Crawl(
        _published_cycles,
        refresh=None,
        priority=60,
        cut_by_since=History("short interest", _FIRST_FILE),
        may_be_absent=while_recent(lambda params: date.fromisoformat(params["day"]), 21),
    ),
)
def short_interest(capture: Capture) -> Parsed:
    yield from _datasets(_delimited(capture))


@endpoint(
    FINRA,
    "https://api.finra.org/data/group/otcMarket/name/consolidatedShortInterest",
    yields=(SHORT_POSITIONS, SYMBOL_EVIDENCE),
    recognises=lambda capture: _is_short_interest(capture) and capture.is_json,
)
def short_interest_query(capture: Capture) -> Parsed:
    """Never crawled, since the files hold the same rows."""
    if not capture.is_json:
        yield from _datasets(_delimited(capture))
        return
    records = capture.json(list[dict[str, str | int | float | None]])
    yield from _datasets(pl.DataFrame(records, schema=dict.fromkeys(_FIELDS, pl.String)))


def _delimited(capture: Capture) -> pl.DataFrame:
    piped = b"|" in capture.head.partition(b"\n")[0]
    # Unless the header is quoted, a quote is part of a name: `ELEMENTS "Dogs of the Dow"`.
    quoted = capture.head.startswith(b'"') or not piped
    rows = pl.read_csv(
        capture.body,
        separator="|" if piped else ",",
        quote_char='"' if quoted else None,
        infer_schema=False,
        encoding="utf8-lossy",
    )
    if "settlementDate" not in rows.columns:
        raise UnreadableFile("it has no settlementDate column")
    if rows.height and len(rows["settlementDate"][-1] or "") < len("2020-01-31"):
        raise UnreadableFile("it is cut short: its last row is incomplete")
    return rows.select(**{name: name if name in rows.columns else pl.lit(None, pl.String) for name in _FIELDS})


def _datasets(fields: pl.DataFrame) -> Parsed:
    rows = fields.rename(_FIELDS).with_columns(cycle_date="settlement_date")
    yield SHORT_POSITIONS, rows.with_columns(had_split=pl.col("split_flag").eq_missing("S"))
    yield SHORT_POSITIONS, _revisions(rows)
    listed = rows.filter(pl.col("market").is_in(list(_EXCHANGES))).with_columns(
        evidence=pl.lit("short_interest"), date="settlement_date", exchange=pl.col("market").replace(_EXCHANGES)
    )
    yield SYMBOL_EVIDENCE, listed


def _revisions(rows: pl.DataFrame) -> pl.DataFrame:
    """Corrections to the cycle before, flagged `R`. The older file is never updated, so this is the only record."""
    day = pl.col("cycle_date").str.to_date("%Y-%m-%d", strict=False)
    first_of_half = day.dt.month_start() + pl.duration(days=(day.dt.day() > _MID_MONTH_DAY) * _MID_MONTH_DAY)
    return rows.filter(pl.col("revision_flag") == "R").select(
        "symbol",
        "cycle_date",
        settlement_date=calendar.trading_days_before(first_of_half),
        shares_short="previous_shares_short",
    )
