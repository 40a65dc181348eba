"""A release written straight from frames: two companies that held ZZZ in turn, and one restatement."""

from datetime import UTC, date, datetime

from pitdb.clock.calendar import sessions
from pitdb.clock.instants import as_instant
from pitdb.engine.catalog import built_in
from pitdb.reader.stored import Stored
from pitdb.store.parts import write_part
from pitdb.store.releases import Release, ReleasedColumn, ReleasedTable
from pitdb_tests.support import frame


def figure(cik, item, period, period_end, value, public, superseded=None):
    stamps = {"available_at": as_instant(public), "superseded_at": superseded and as_instant(superseded)}
    return {
        "cik": cik,
        "item": item,
        "period": period,
        "period_end": period_end,
        "value": value,
        "unit": "USD",
        **stamps,
    }


HOLDERS = [
    {"security_id": 1, "cik": 10, "name": "Old Co", "start_date": date(2000, 1, 1), "end_date": date(2021, 6, 30)},
    {"security_id": 2, "cik": 20, "name": "New Co", "start_date": date(2022, 1, 3)},
]
ROWS = {
    "symbol_history": [each | {"symbol": "ZZZ"} for each in HOLDERS],
    "issuer_history": HOLDERS,
    "security_aliases": [],
    "security": [each | {"kind": "common", "is_primary": True} for each in HOLDERS],
    "fundamentals": [
        figure(10, "revenue", "FY", date(2018, 12, 31), 100e6, "2019-02-15 16:30", "2020-06-01 08:00"),
        figure(10, "revenue", "FY", date(2018, 12, 31), 90e6, "2020-06-01 08:00"),
        figure(10, "revenue", "FY", date(2019, 12, 31), 120e6, "2020-02-14 16:30", "2020-09-01 08:00"),
        figure(10, "revenue", "FY", date(2019, 12, 31), 115e6, "2020-09-01 08:00"),
        figure(10, "revenue", "Q", date(2019, 12, 31), 33e6, "2020-02-14 16:30"),
        figure(10, "assets", "instant", date(2018, 12, 31), 500e6, "2019-02-15 16:30"),
        figure(20, "revenue", "FY", date(2019, 12, 31), 7e6, "2020-01-10 16:30"),
    ],
    "prices": [
        {
            "security_id": 1,
            "date": date(2020, 2, day),
            "close": float(day),
            "available_at": as_instant(f"2020-02-{day} 16:00"),
        }
        for day in (13, 14)
    ],
}


def invented_release(storage):
    frames = {name: frame(built_in().tables[name], *rows) for name, rows in ROWS.items()}
    tables = {}
    for name, rows in (frames | {"trading_calendar": sessions()}).items():
        table = built_in().tables[name]
        columns = [ReleasedColumn(each.name, "", each.known_at) for each in table.columns]
        parts = [write_part(storage, name, rows, 0)]
        tables[name] = ReleasedTable(table.schema_name, "", columns, list(table.key), table.dated_by, parts)
    made_from = {"previous": None, "code_version": "", "settings": {}, "segments": [], "ledger_pages": []}
    return Stored(storage, Release(id="invented", created_at=datetime.now(UTC), tables=tables, **made_from))
