"""pitdb on companyfacts files: `facts|statements ANSWERS FILE...`."""

import gzip
import io
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from benchmarks.measuring import Cost, timed
from pitdb.contract.dataset import ORIGIN
from pitdb.engine.materialize import materialize
from pitdb.engine.plan import steps_to_visit
from pitdb.engine.workspace import Workspace
from pitdb.ingest.casting import typed
from pitdb.ingest.importing import Wanted, import_files
from pitdb.ingest.parse import parse_source
from pitdb.sources.capture import Capture
from pitdb.sources.sec.companyfacts import companyfacts
from pitdb.store.home import Home
from pitdb.tables.fundamentals import FUNDAMENTALS


def facts(paths: list[Path]) -> tuple[Cost, pl.DataFrame]:
    bodies, now, frames = [gzip.decompress(path.read_bytes()) for path in paths], datetime.now(UTC), []
    origin = [pl.lit(now if name == "captured_at" else None, dtype).alias(name) for name, dtype in ORIGIN.items()]

    def parse() -> None:
        for body in bodies:
            for dataset, rows in companyfacts.parse(Capture(io.BytesIO(body), now)):
                frames.append(typed(dataset, rows.with_columns(origin))[0])

    cost = timed(parse)
    totals = (rows.select(pl.first("cik"), facts=pl.len(), total=pl.col("value").abs().sum()) for rows in frames)
    return cost, pl.concat(totals)


def statements(paths: list[Path]) -> tuple[Cost, pl.DataFrame]:
    """From the compressed archive to Parquet, with every check and the replay proof."""

    def build() -> None:
        parse_source(home, "sec")
        workspace = Workspace(home)
        for step in steps_to_visit(workspace, [FUNDAMENTALS]):
            assert not materialize(workspace, step).violations

    with tempfile.TemporaryDirectory() as folder:
        import_files(home := Home(folder), map(Wanted, paths))
        return timed(build), Workspace(home).dev.scan(FUNDAMENTALS).select("cik", "item", "value").collect()


if __name__ == "__main__":
    work, files = {"facts": facts, "statements": statements}[sys.argv[1]], [Path(path) for path in sys.argv[3:]]
    work([min(files, key=lambda path: path.stat().st_size)])
    cost, answers = work(files)
    print(cost.seconds, cost.cpu_seconds)
    answers.write_csv(sys.argv[2])
