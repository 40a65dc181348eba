"""edgartools on companyfacts files: `facts|statements ANSWERS FILE...`. Nothing here uses the network."""

import gzip
import json
import sys
import time
from pathlib import Path

import pandas as pd
from edgar.entity.parser import EntityFactsParser

COMPARED = {
    "income_statement": ("net_income", "NetIncomeLoss"),
    "balance_sheet": ("assets", "Assets"),
    "cash_flow_statement": ("operating_cash_flow", "NetCashProvidedByUsedInOperatingActivities"),
}
EVERY_QUARTER = 100


def facts(company):
    rows = company.to_dataframe()
    yield int(company.cik), len(rows), rows["numeric_value"].abs().sum()


def statements(company):
    for statement, (item, concept) in COMPARED.items():
        shown = getattr(company, statement)(periods=EVERY_QUARTER, period="quarterly")
        if concept in (rows := shown.to_dataframe()).index:
            values = rows.loc[[concept], shown.periods].iloc[0].dropna()
            yield from ((int(company.cik), item, float(value)) for value in values)


def answers(work, bodies):
    return [row for body in bodies for row in work(EntityFactsParser.parse_company_facts(json.loads(body)))]


if __name__ == "__main__":
    work, names = {"facts": (facts, "cik facts total"), "statements": (statements, "cik item value")}[sys.argv[1]]
    bodies = [gzip.decompress(Path(path).read_bytes()) for path in sys.argv[3:]]
    answers(work, [min(bodies, key=len)])
    started, cpu = time.perf_counter(), time.process_time()
    found = answers(work, bodies)
    print(time.perf_counter() - started, time.process_time() - cpu)
    pd.DataFrame(found, columns=names.split()).to_csv(sys.argv[2], index=False)
