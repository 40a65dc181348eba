"""The parts of the manual that come from the declarations. `make docs` writes them."""

import re
from collections import defaultdict

import polars as pl

from pitdb.contract.columns import AVAILABILITY, PROVENANCE, SUPERSEDED_AT
from pitdb.engine.catalog import built_in
from pitdb.research.panel import inputs
from pitdb.research.panel.factors import FACTORS
from pitdb.research.panel.labels import STATUSES
from pitdb_tests.support import ROOT

PAGES = [ROOT / "docs" / name for name in ("factors.md", "dictionary.md")]
SHARED_COLUMNS = (*AVAILABILITY, SUPERSEDED_AT, *PROVENANCE)
SCHEMAS = ("public", "market", "text", "research", "archive", "meta")
TYPES = {pl.Int64: "integer", pl.Int32: "integer", pl.Float64: "number", pl.String: "text", pl.Datetime: "instant"}


def grid(header, rows):
    lines = (header, ["---"] * len(header), *rows)
    return "".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |\n" for line in lines)


def listed(names):
    return ", ".join(f"`{name}`" for name in names)


def factors():
    signs = {1: "+", -1: "-", 0: ""}
    rows = [(f"`{each.name}`", each.definition, signs[each.sign], each.paper) for each in FACTORS]
    return grid(("Factor", "Definition", "Sign", "Paper"), rows)


def statuses():
    return grid(("`fwd_ret_status`", "Meaning"), ((f"`{status}`", meaning) for status, meaning in STATUSES.items()))


def factor_inputs():
    by_meaning = defaultdict(list)
    for column in (*inputs.CONTEXT, *inputs.DISCLOSED, *inputs.TRADED):
        by_meaning[column.description].append(column.name)
    return grid(("Input", "Meaning"), ((listed(names), meaning) for meaning, names in by_meaning.items()))


def columns_grid(columns):
    def row(column):
        kind = column.dtype.base_type()
        notes = ["nullable" * column.nullable, column.role, column.known_at and f"hidden until `{column.known_at}`"]
        return (
            f"`{column.name}`",
            TYPES.get(kind, str(kind).lower()),
            column.description,
            ", ".join(filter(None, notes)),
        )

    return grid(("Column", "Type", "Meaning", "Notes"), map(row, columns))


def tables_of(schema):
    return [table for table in built_in().released_tables.values() if table.schema_name == schema]


def contents():
    def links(schema):
        return ", ".join(f"[`{table.name}`](#{schema}{table.name})" for table in tables_of(schema))

    return grid(("Schema", "Tables"), ((f"`{schema}`", links(schema)) for schema in SCHEMAS))


def entry(table):
    shared = [column.name for column in table.columns if column in SHARED_COLUMNS]
    facts = [f"Key: {listed(table.key)}." * bool(table.key), f"Also has {listed(shared)}." * bool(shared)]
    own = columns_grid(column for column in table.columns if column not in SHARED_COLUMNS)
    return f"\n## {table.full_name}\n\n{' '.join(filter(None, [table.description, *facts]))}\n\n{own}"


SECTIONS = {
    "factors": factors,
    "statuses": statuses,
    "inputs": factor_inputs,
    "contents": contents,
    "shared": lambda: columns_grid(SHARED_COLUMNS),
    "tables": lambda: "".join(entry(table) for schema in SCHEMAS for table in tables_of(schema)),
}


def regenerated(page):
    section = r"(<!-- generated: (?P<name>\w+) -->\n).*?(?=<!-- end -->)"
    return re.sub(section, lambda match: match[1] + SECTIONS[match["name"]](), page.read_text(), flags=re.S)


if __name__ == "__main__":
    for each in PAGES:
        each.write_text(regenerated(each))
