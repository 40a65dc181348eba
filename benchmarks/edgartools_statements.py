"""Writes edgartools' figures for companyfacts files as CSV, and its CPU time to standard error.

Run it offline, in an environment that has edgartools:  python edgartools_statements.py CIK*.json.gz > edgartools.csv
"""

import csv
import gzip
import json
import sys
import time
from pathlib import Path

from edgar.entity.parser import EntityFactsParser

ROWS = {
    "income_statement": {
        "revenue": ("Revenues", "RevenueFromContractWithCustomerExcludingAssessedTax", "SalesRevenueNet", "Revenue"),
        "net_income": ("NetIncomeLoss", "ProfitLossAttributableToOwnersOfParent", "ProfitLoss"),
    },
    "balance_sheet": {"assets": ("Assets",)},
    "cash_flow_statement": {
        "operating_cash_flow": (
            "NetCashProvidedByUsedInOperatingActivities",
            "CashFlowsFromUsedInOperatingActivities",
            "NetCashProvidedByUsedInOperatingActivitiesContinuingOperations",
        )
    },
}
"""The rows of each statement that can hold an item. The first with a value counts."""


def figures(company):
    for statement, items in ROWS.items():
        for period, count in (("annual", 25), ("quarterly", 100)):
            shown = getattr(company, statement)(periods=count, period=period)
            rows = shown.to_dataframe()
            for item, concepts in items.items():
                held = rows.loc[[each for each in concepts if each in rows.index]]
                for label in shown.periods if len(held) else ():
                    if len(values := held[label].dropna()):
                        yield item, label, values.iloc[0]


def main(paths):
    output, facts, started = csv.writer(sys.stdout), 0, time.process_time()
    output.writerow(("cik", "item", "label", "value"))
    for path in paths:
        body = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        company = EntityFactsParser.parse_company_facts(json.loads(body))
        facts += len(company)
        output.writerows((int(company.cik), *row) for row in figures(company))
    print(f"{facts:,} facts in {time.process_time() - started:.1f} CPU seconds", file=sys.stderr)


if __name__ == "__main__":
    main([Path(each) for each in sys.argv[1:]])
