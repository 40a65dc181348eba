"""What tests share: the command line, the corpus, and small inputs for one step."""

import io
import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import polars as pl
import pytest

from pitdb.contract.dataset import Dataset
from pitdb.contract.step import Inputs, System
from pitdb.contract.table import Table
from pitdb.contract.years import UNDATED
from pitdb.engine.catalog import built_in
from pitdb.engine.checks import check_rows
from pitdb.engine.running import in_year, rows_of, run_step
from pitdb.ingest.casting import typed
from pitdb.sources.capture import Capture
from pitdb.store.ledger import LEDGER_SCHEMA

ROOT = Path(__file__).parents[1]
CORPUS = Path(os.environ.get("PITDB_CORPUS", ROOT.parent / "shared" / "corpus"))
CAPTURED_AT = datetime(2026, 1, 1, tzinfo=UTC)
ORIGIN = {"source": "test", "endpoint": "test", "raw_sha256": "0" * 64, "captured_at": CAPTURED_AT, "symbol_date": None}
REDUCTIONS = [
    built_in().tables[name]
    for name in (
        "evidence_runs",
        "census_days",
        "covered_spans",
        "fetch_days",
        "cusip_holders",
        "holding_covers",
        "listed_actions",
        "sightings",
        "symbol_families",
    )
]

needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason=f"the corpus is not at {CORPUS}; set PITDB_CORPUS")


def pitdb(*arguments, home, expect=0, env=None):
    """Runs the command as a user would, and checks its exit code."""
    env = {name: value for name, value in os.environ.items() if name != "POLARS_MAX_THREADS"} | (env or {})
    command = [sys.executable, "-m", "pitdb", *map(str, arguments), "--home", str(home)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, env=env)
    assert "Traceback" not in done.stderr
    assert done.returncode == expect, done.stdout + done.stderr
    return done


def frame(declared: Table | Dataset, *rows, **shared):
    """Rows with the declared columns. What a row leaves out comes from `shared`, or is null."""
    defaults = {name: value for name, value in ORIGIN.items() if name in declared.schema} | shared
    rows = pl.DataFrame([defaults | row for row in rows], schema=declared.schema)
    return rows.with_columns(**declared.per_file) if isinstance(declared, Dataset) else rows


def run(step, given, year=UNDATED):
    """What a step returns for each table. An input that is not given is empty, or else made by its own small step."""

    def rows(use):
        if use.input is System.ID_LEDGER:
            return given.get(use.input, LEDGER_SCHEMA.to_frame())
        if use.input in given:
            found = given[use.input]
        elif use.input in REDUCTIONS:
            found = built(built_in().step_of(use.input), given, table=use.input)
        else:
            found = use.input.schema.to_frame()
        found = found.filter(use.where(year)) if use.where else found
        return found.select(use.columns) if use.columns else found

    return run_step(step, Inputs({use.input: rows(use).lazy() for use in step.uses}, year))


def built(step, given, year=UNDATED, table=None):
    """The rows that a step would store in a table (default: its first), which must pass their checks."""
    table = table or step.tables[0]
    return stored(table, run(step, given, year)[table], year)


def stored(table, result, year=UNDATED):
    rows = in_year(table, rows_of(table, result), year)
    assert [str(each) for each in check_rows(table, rows, year)] == []
    return rows


def reasons(load):
    return [reason for log in load.rejected for reason in log["reason"]]


def parsed(endpoint, body, dataset, captured_at=CAPTURED_AT, name="", **params):
    """A dataset's typed rows from a body, and the log of those that were rejected."""
    capture = Capture(io.BytesIO(body), captured_at, name, None, params)
    origin = {key: pl.lit(value, dataset.schema[key]) for key, value in (ORIGIN | {"captured_at": captured_at}).items()}
    pieces = [typed(dataset, rows.with_columns(**origin)) for each, rows in endpoint.parse(capture) if each is dataset]
    return pl.concat(rows for rows, _ in pieces), pl.concat(log for _, log in pieces)
