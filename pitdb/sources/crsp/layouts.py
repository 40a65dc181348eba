"""The legacy and CIZ layouts, read into one set of columns."""

import polars as pl

from pitdb.errors import UnreadableFile
from pitdb.symbols import own_id
from pitdb.tabular import to_dates, to_numbers

# Ours, then the legacy name, then CIZ's.
_TEXT = {
    "ticker": ("ticker",),
    "share_class": ("shrcls", "shareclass"),
    "trading_symbol": ("tsymbol", "tradingsymbol"),
    "name": ("comnam", "issuernm"),
    "cusip": ("ncusip",),
    "security_type": ("shrcd", "securitytype"),
    "share_type": ("sharetype",),
    "exchange": ("exchcd", "primaryexch"),
    "delisting_flag": ("dlydelflg",),
    "delisting_action": ("delactiontype",),
    "delisting_cause": ("delreasontype",),
}
_NUMBERS = {
    "permno": ("permno",),
    "permco": ("permco",),
    "thousand_shares": ("shrout",),
    "thousand_dollars": ("dlycap",),
    "sic": ("siccd",),
    "open": ("openprc", "dlyopen"),
    "high": ("askhi", "dlyhigh"),
    "low": ("bidlo", "dlylow"),
    "close": ("prc", "dlyprc"),
    "volume": ("vol", "dlyvol"),
    "ret": ("ret", "dlyret"),
    "price_ret": ("retx", "dlyretx"),
    "dividend": ("divamt", "dlyorddivamt"),
    "price_factor": ("cfacpr", "dlycumfacpr"),
    "share_factor": ("cfacshr", "dlycumfacshr"),
    "day_factor": ("dlyfacprc",),
    "delisting_ret": ("dlret",),
    "delisting_code": ("dlstcd",),
}
DAYS = ("date", "dlycaldt", "mthcaldt")
PRICES = ("prc", "dlyprc", "mthprc")
EXPECTED = (*DAYS, *PRICES, *(name for names in (_TEXT | _NUMBERS).values() for name in names))

_MIN_MONTHS = 3


def read_days(table: pl.DataFrame) -> pl.DataFrame:
    """The rows in order, with CRSP's codes for a missing value as null, and the PERMNO as each row's `symbol`."""

    def present(names: tuple[str, ...]) -> str | None:
        return next((name for name in names if name in table.columns), None)

    dates = to_dates(table, present(DAYS) or DAYS[0], strict=False)
    _require_daily(table, dates)
    if "dlycaldt" in table.columns and "cusip" in table.columns:  # In the legacy layout it is the latest CUSIP.
        table = table.with_columns(ncusip="cusip")
    rows = table.select(
        date=dates,
        **{ours: present(names) or pl.lit(None, pl.String) for ours, names in _TEXT.items()},
        **{
            ours: to_numbers(table, given, strict=False) if (given := present(names)) else pl.lit(None, pl.Float64)
            for ours, names in _NUMBERS.items()
        },
    )
    returns, volume = pl.col("ret", "price_ret", "delisting_ret"), pl.col("volume")
    return rows.sort("permno", "date", maintain_order=True).with_columns(
        # A negative price is the midpoint of bid and ask, and a return below -1 a code.
        pl.col("open", "high", "low", "close").abs(),
        pl.when(returns >= -1).then(returns),
        pl.when(volume >= 0).then(volume),
        symbol=own_id("crsp", pl.col("permno").cast(pl.Int64, strict=False)),
        # CIZ puts a delisting's return on an extra row after the last trade.
        is_after_last_trade=(pl.col("delisting_flag").str.to_uppercase() == "Y").fill_null(False),
    )


def _require_daily(table: pl.DataFrame, dates: pl.Series) -> None:
    days = dates.drop_nulls().unique()
    is_monthly = days.len() >= _MIN_MONTHS and (days.dt.day() >= 25).all()
    if "mthcaldt" in table.columns or (is_monthly and days.dt.truncate("1mo").is_unique().all()):
        raise UnreadableFile("it is a monthly CRSP file, and pitdb takes daily prices only")
