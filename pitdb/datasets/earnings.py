import polars as pl

from pitdb.contract.dataset import Dataset, Fold

VENDOR_REPORTS = Dataset(
    "vendor_reports",
    columns={
        "symbol": pl.String,
        "report_date": pl.Date,
        "period_end": pl.Date,  # null where the vendor gives none; may be moved to a month end
        "timing": pl.String,  # before_open, during, after_close or null
        "eps_actual": pl.Float64,  # per-share figures are on the split basis of the capture day
        "eps_estimate": pl.Float64,
        "revenue_actual": pl.Float64,
        "revenue_estimate": pl.Float64,
    },
    key=("symbol", "report_date"),
    dated_by="report_date",
    looks_ahead=True,
    # Which estimate was the last before the news is known only afterwards, so every one stays.
    fold=Fold(apart=(pl.when(pl.col("eps_actual").is_null()).then("captured_at"),)),
)
"""Past reports, and scheduled ones from calendars, which have an estimate but no actual."""
