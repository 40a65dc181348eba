"""What is known about each CIK, and which one stood behind a security when."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from pitdb.contract.step import Use
from pitdb.datasets.filings import FILING_ENTRIES
from pitdb.identity.evidence_runs import as_days
from pitdb.identity.model import Security
from pitdb.identity.names import kind_in_name, name_key
from pitdb.identity.thresholds import FOREVER, IN_USE_RANK

_REMOVAL_FORMS = ("25", "25-NSE")
_DEREGISTRATION_FORMS = ("15-12B", "15-12G", "15-15D", "15F-12B", "15F-12G")
_SUCCESSION_FORMS = ("8-K12B", "8-K12G3")
_REORGANISATION_DAYS = 2 * 365  # A new holding company files for a while before it takes the stock over.

FILINGS_OF_NOTE = Use(
    FILING_ENTRIES,
    where=lambda _: pl.col("form").is_in(_REMOVAL_FORMS + _DEREGISTRATION_FORMS + _SUCCESSION_FORMS),
    columns=("cik", "accession", "form", "filing_date"),
)


class Name(NamedTuple):
    first: int
    name: str
    key: str


class Removal(NamedTuple):
    day: int
    is_common: bool | None
    """None for a Form 25 that is known only from a list of filings."""
    share_class: str | None = None
    rule: str | None = None


@dataclass
class Issuer:
    first_filing: int = -FOREVER
    fetched_on: int = -FOREVER
    """When its list of filings was last seen."""
    names: list[Name] = field(default_factory=list)
    removals: list[Removal] = field(default_factory=list)
    deregistrations: list[int] = field(default_factory=list)
    successions: list[int] = field(default_factory=list)


Issuers = defaultdict[int, Issuer]


class Link(NamedTuple):
    first: int
    cik: int


def issuers_in(named: pl.LazyFrame, filings: pl.LazyFrame, removals: pl.LazyFrame) -> Issuers:
    issuers: Issuers = defaultdict(Issuer)
    for cik, first_filing, fetched_on, *name in _names(named).iter_rows():
        issuers[cik].first_filing, issuers[cik].fetched_on = first_filing, fetched_on
        issuers[cik].names.append(Name(*name))
    for cik, *removal in _removals(removals, filings).iter_rows():
        issuers[cik].removals.append(Removal(*removal))
    for cik, day, form in _filed(filings, _DEREGISTRATION_FORMS + _SUCCESSION_FORMS).collect().iter_rows():
        (issuers[cik].successions if form in _SUCCESSION_FORMS else issuers[cik].deregistrations).append(day)
    return issuers


def links_of(security: Security, born: int, issuers: Issuers) -> list[Link]:
    """The security's CIKs in order. The first reaches back as far as the security, but not before its filings."""
    seen = [sighting for sighting in security.sightings if sighting.cik]
    trusted = [sighting for sighting in seen if sighting.rank <= IN_USE_RANK] or seen
    links: list[Link] = []
    for sighting in sorted(trusted, key=lambda sighting: (sighting.first, sighting.rank, sighting.cik)):
        assert sighting.cik
        issuer = issuers[sighting.cik]
        if not links:
            took_over = (day for day in issuer.successions if day <= issuer.first_filing + _REORGANISATION_DAYS)
            since = min(took_over, default=issuer.first_filing)
            links.append(Link(max(born, min(since, sighting.first)), sighting.cik))
        elif all(sighting.cik != link.cik for link in links) and sighting.first > links[-1].first:
            announced = (day for day in issuer.successions if links[-1].first < day < sighting.first)
            links.append(Link(max(announced, default=sighting.first), sighting.cik))
    return links


def _names(named: pl.LazyFrame) -> pl.DataFrame:
    first_filing = as_days("first_filing_date").min().over("cik")
    fetched_on = pl.col("captured_at").max().over("cik").dt.date().cast(pl.Int32)
    return (
        named.with_columns(first_filing=first_filing.fill_null(-FOREVER), fetched_on=fetched_on)
        .group_by("cik", "first_filing", "fetched_on", "name")
        .agg(first=as_days("start_date").min())
        .with_columns(pl.col("first").fill_null(pl.col("first_filing")), key=name_key(pl.col("name")))
        .select("cik", "first_filing", "fetched_on", "first", "name", "key")
        .sort(pl.all())
        .collect()
    )


def _filed(filings: pl.LazyFrame, forms: tuple[str, ...]) -> pl.LazyFrame:
    wanted = filings.filter(pl.col("form").is_in(forms))
    return wanted.select("cik", as_days("filing_date"), "form").unique().sort(pl.all())


def _removals(removals: pl.LazyFrame, filings: pl.LazyFrame) -> pl.DataFrame:
    words = pl.lit("Its ") + pl.col("security_class")
    read = removals.select(
        "cik",
        as_days("filing_date"),
        is_common=(kind_in_name(words) == "common").fill_null(False),
        share_class=words.str.to_uppercase().str.extract(r"^ITS CLASS ([A-Z])\b[^;]*$"),
        rule="rule",
    )
    unread = _filed(filings.join(removals, on="accession", how="anti"), _REMOVAL_FORMS).drop("form")
    return pl.concat([read, unread], how="diagonal").unique().sort(pl.all()).collect()
