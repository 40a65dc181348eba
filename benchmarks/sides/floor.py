"""The least that any rebuild must do, on every core: `HOME OUTPUT`. Prints the rows of each endpoint.

It decompresses, parses with a schema and writes Parquet. The few lists of the whole market are left out.
"""

import json
import multiprocessing
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import msgspec
import polars as pl
import zstandard

_FILES_AT_ONCE = 200
_BAR = {"timestamp": pl.Date} | dict.fromkeys(("open", "high", "low", "close"), pl.Float64) | {"volume": pl.Int64}
_FACT = dict.fromkeys(("start", "end", "filed"), pl.Date) | {"val": pl.Float64, "accn": pl.String, "form": pl.String}
_FILING = ("accessionNumber", "filingDate", "reportDate", "acceptanceDateTime", "form", "items", "primaryDocument")
_REPORT = ("fiscalDateEnding", "reportedDate", "reportedEPS", "estimatedEPS", "reportTime")


class _Concept(msgspec.Struct):
    units: dict[str, list[msgspec.Raw]]


class _Company(msgspec.Struct):
    facts: dict[str, dict[str, _Concept]]


def _facts(body: bytes) -> pl.DataFrame:
    taxonomies = msgspec.json.decode(body, type=_Company).facts.values()
    rows = [row for each in taxonomies for concept in each.values() for rows in concept.units.values() for row in rows]
    return pl.read_json(b"[" + b",".join(rows) + b"]", schema=_FACT)


def _filings(body: bytes) -> pl.DataFrame:
    reply = msgspec.json.decode(body)
    lists = reply["filings"]["recent"] if "filings" in reply else reply
    return pl.DataFrame({name: lists[name] for name in _FILING}, schema=dict.fromkeys(_FILING, pl.String))


def _records(under: str, fields: tuple[str, ...], body: bytes) -> pl.DataFrame:
    rows = msgspec.json.decode(body, type=dict[str, msgspec.Raw])[under]
    return pl.read_json(bytes(rows), schema=dict.fromkeys(fields, pl.String))


_PARSERS: dict[str, Callable[[bytes], pl.DataFrame]] = {
    "daily": partial(pl.read_csv, schema=_BAR),
    "companyfacts": _facts,
    "submissions": _filings,
    "submissions_page": _filings,
    "splits": partial(_records, "data", ("effective_date", "split_factor")),
    "dividends": partial(_records, "data", ("ex_dividend_date", "amount")),
    "earnings": partial(_records, "quarterlyEarnings", _REPORT),
}


def _convert(endpoint: str, files: list[Path], output: Path) -> Counter[str]:
    unpack = zstandard.ZstdDecompressor().decompress
    rows = pl.concat(_PARSERS[endpoint](unpack(file.read_bytes())) for file in files)
    rows.write_parquet(output)
    return Counter({endpoint: rows.height})


def main(home: Path, output: Path) -> None:
    files = defaultdict(list)
    for segment in home.glob("raw/manifest/*/*/*.jsonl"):
        for entry in msgspec.json.Decoder().decode_lines(segment.read_bytes()):
            files[entry["endpoint"]].append(home / "raw/objects" / entry["sha256"][:2] / f"{entry['sha256']}.zst")
    batches = [
        (endpoint, files[endpoint][start : start + _FILES_AT_ONCE], output / f"{endpoint}-{start}.parquet")
        for endpoint in _PARSERS
        for start in range(0, len(files[endpoint]), _FILES_AT_ONCE)
    ]
    with multiprocessing.get_context("spawn").Pool() as pool:
        print(json.dumps(sum(pool.starmap(_convert, batches, chunksize=1), Counter())))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
