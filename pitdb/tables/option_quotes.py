import polars as pl

from pitdb.clock.availability import at_close, at_open_interest_publication
from pitdb.contract.columns import AVAILABILITY, PROVENANCE, SECURITY_ID, Column, hindsight_time
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Rule, Table
from pitdb.datasets.options import CONTRACT_QUOTES
from pitdb.identity.placing import PLACING, place

OPTION_QUOTES = Table(
    "public.option_quotes",
    "Closing quotes of listed options. Vendors recompute volatilities and Greeks after the fact, so none are kept.",
    columns=(
        SECURITY_ID,
        Column("date", pl.Date, "The trading day."),
        Column("expiry", pl.Date, "As listed: monthly contracts before 2015 often name the Saturday."),
        Column("strike", pl.Float64, "As traded, so pair it with an unadjusted close."),
        Column("option_type", pl.String, "`call` or `put`."),
        Column("bid", pl.Float64, "Zero means that nobody bid.", nullable=True),
        Column("ask", pl.Float64, "The lowest offer.", nullable=True),
        Column("last", pl.Float64, "The last trade, which may be from an earlier day.", nullable=True),
        Column("volume", pl.Int64, "Contracts traded that day.", nullable=True),
        Column("open_interest", pl.Int64, "Contracts outstanding.", nullable=True, known_at="open_interest_at"),
        Column("open_interest_date", pl.Date, "The close that the open interest describes."),
        hindsight_time("open_interest_at", "When that open interest was published."),
        Column("underlying_close", pl.Float64, "The stock's close, where the chain gives it.", nullable=True),
        *AVAILABILITY,
        *PROVENANCE,
    ),
    key=("security_id", "date", "expiry", "strike", "option_type"),
    dated_by="date",
    measures="date",
    rules=(Rule("quoted_until_expiry", "No contract is quoted after its expiry.", pl.col("date") <= pl.col("expiry")),),
)


@builds(OPTION_QUOTES, loads=CONTRACT_QUOTES, uses=PLACING, yearly=True)
def option_quotes(inputs: Inputs) -> Load:
    # Where a source does not say which close its open interest describes, the later one cannot leak.
    described = pl.coalesce("open_interest_date", "date")
    quotes = (
        inputs.load(CONTRACT_QUOTES)
        .with_columns(
            at_close(pl.col("date")),
            open_interest_date=described,
            open_interest_at=at_open_interest_publication(described).at,
            ask=pl.when(pl.col("ask") != 0).then("ask"),
            last=pl.when(pl.col("last") > 0).then("last"),
        )
        .reject(pl.col("available_at").is_null(), "the exchange was closed that day")
        .reject(pl.col("captured_at") < pl.col("available_at"), "the chain was captured before the close")
        .reject(~pl.col("option_type").is_in(["call", "put"]), "it is neither a call nor a put")
        .reject(pl.col("expiry") < pl.col("date"), "the contract had expired")
        .reject(pl.col("strike") <= 0, "the strike is not positive")
        .reject(pl.any_horizontal(pl.col("bid", "ask") < 0), "a quote is negative")
    )
    return place(quotes, inputs, "date").corrected(OPTION_QUOTES.key)
