"""A few invented files, and a build without Dagster, for tests of the machinery itself."""

import json
from datetime import UTC, date, datetime

import polars as pl

import pitdb
from pitdb.clock.calendar import sessions
from pitdb.engine.materialize import materialize
from pitdb.engine.workspace import Workspace
from pitdb.ingest.importing import Wanted, import_files
from pitdb.ingest.parse import parse_source
from pitdb.release.promotion import promote

CAPTURED_AT = datetime(2022, 6, 1, tzinfo=UTC)


def daily_csv(first=date(2020, 12, 1), last=date(2021, 1, 29), price=100.0):
    days = sessions().filter(pl.col("date").is_between(first, last))["date"]
    closes = [round(price + step / 10, 2) for step in range(len(days))]
    lines = [f"{day},{close},{close},{close},{close},1000" for day, close in zip(days, closes, strict=True)]
    return "\n".join(["timestamp,open,high,low,close,volume", *reversed(lines), ""])


def company_facts(cik, *facts):
    """Each fact is (accession, filed, period end, assets)."""
    rows = [
        {"accn": accn, "filed": filed, "end": end, "val": value, "form": "10-K"} for accn, filed, end, value in facts
    ]
    return json.dumps(
        {"cik": cik, "entityName": "Invented", "facts": {"us-gaap": {"Assets": {"units": {"USD": rows}}}}}
    )


def adopt(home, name, content, captured_at=CAPTURED_AT, **params):
    path = home.path.parent / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return import_files(home, [Wanted(path, None, captured_at, params)])


def parse_all(home):
    for source in Workspace(home).parsed.sources:
        parse_source(home, source)


def build(home):
    """The years that were rebuilt, by step."""
    parse_all(home)
    workspace, rebuilt = Workspace(home), {}
    for step in workspace.catalog.steps:
        outcome = materialize(workspace, step)
        assert not outcome.violations, outcome.violations[0]
        if outcome.years:
            rebuilt[step.name] = outcome.years
    return rebuilt


def released(home):
    """Builds and promotes, and opens the release."""
    build(home)
    promote(home)
    return pitdb.connect(home.path)


def ticker_file(*companies):
    """Each company is (cik, name, symbol)."""
    return json.dumps(
        {"fields": ["cik", "name", "ticker", "exchange"], "data": [[*each, "NYSE"] for each in companies]}
    )


def refusals(home, name, content, **params):
    """The causes for which a file is refused, by the import or by its parser."""
    imported = adopt(home, name, content, **params)
    parse_all(home)
    return [cause for _, cause in (*imported.refused, *imported.among(Workspace(home).parsed.failures))]


def dev(home, name):
    workspace = Workspace(home)
    return workspace.dev.scan(workspace.catalog.tables[name]).collect()


def build_only(home, name):
    """Builds one table and what it needs, and returns its rows."""
    parse_all(home)
    workspace = Workspace(home)
    catalog = workspace.catalog
    for step in catalog.needed_for([catalog.step_of(catalog.tables[name])]):
        violations = materialize(workspace, step).violations
        assert not violations, violations[0]
    return dev(home, name)
