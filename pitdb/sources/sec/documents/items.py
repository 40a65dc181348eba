"""The items of Form 8-K, which a complete submission's header gives by title only."""

import re

_RENUMBERED_ON = "2004-08-23"
_RESULTS = re.compile(r"2\.02$|12$|results of operations", re.IGNORECASE)

# By their first words, because the SEC has reworded several endings.
_CODES = {
    "entry into a material": "1.01",
    "termination of a material": "1.02",
    "bankruptcy or receivership": "1.03",
    "mine safety": "1.04",
    "material cybersecurity": "1.05",
    "completion of acquisition": "2.01",
    "results of operations": "2.02",
    "creation of a direct financial": "2.03",
    "triggering events": "2.04",
    "cost associated with exit": "2.05",
    "costs associated with exit": "2.05",
    "material impairments": "2.06",
    "notice of delisting": "3.01",
    "unregistered sales": "3.02",
    "material modification": "3.03",
    "changes in registrant's certifying": "4.01",
    "non-reliance on previously": "4.02",
    "changes in control": "5.01",
    "departure of directors": "5.02",
    "amendments to articles": "5.03",
    "temporary suspension": "5.04",
    "amendments to the registrant's code": "5.05",
    "change in shell company": "5.06",
    "submission of matters": "5.07",
    "shareholder nominations": "5.08",
    "regulation fd": "7.01",
    "other events": "8.01",
    "financial statements and exhibits": "9.01",
}


def item_codes(items: list[str], filing_date: str) -> str | None:
    """The items as `2.02,9.01`. Null unless every item is known, since a part of the list would pass for the whole."""
    codes = [item if item[:1].isdigit() else _code(item, filing_date) for item in items]
    return ",".join(codes) if all(codes) else None


def reports_results(items: list[str]) -> bool:
    return any(_RESULTS.match(item) for item in items)


def _code(title: str, filing_date: str) -> str:
    if filing_date < _RENUMBERED_ON:
        return ""
    return next((code for words, code in _CODES.items() if title.lower().startswith(words)), "")
