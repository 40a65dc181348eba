"""Run this file as a module to write the generated tables: python -m pitdb_tests.panel.test_docs"""

import re
from collections import defaultdict

from pitdb.research.panel import inputs
from pitdb.research.panel.factors import FACTORS
from pitdb.research.panel.labels import STATUSES
from pitdb_tests.support import ROOT

PAGE = ROOT / "docs" / "factors.md"


def generated(name):
    if name == "factors":
        signs = {1: "+", -1: "-", 0: ""}
        rows = [(f"`{each.name}`", each.definition, signs[each.sign], each.paper) for each in FACTORS]
        return [("Factor", "Definition", "Sign", "Paper"), *rows]
    if name == "statuses":
        return [("`fwd_ret_status`", "Meaning"), *((f"`{status}`", meaning) for status, meaning in STATUSES.items())]
    by_meaning = defaultdict(list)
    for column in (*inputs.CONTEXT, *inputs.DISCLOSED, *inputs.TRADED):
        by_meaning[column.description].append(f"`{column.name}`")
    return [("Input", "Meaning"), *((", ".join(names), meaning) for meaning, names in by_meaning.items())]


def current_page():
    def table(match):
        header, *rows = generated(match["name"])
        lines = (f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))
        return match[1] + "".join(lines)

    return re.sub(r"(<!-- generated: (?P<name>\w+) -->\n).*?(?=<!-- end -->)", table, PAGE.read_text(), flags=re.S)


def test_the_page_s_tables_are_those_of_the_declarations():
    assert all(f"| `{each.name}` |" in PAGE.read_text() for each in FACTORS), __doc__
    assert PAGE.read_text() == current_page(), __doc__


if __name__ == "__main__":
    PAGE.write_text(current_page())
