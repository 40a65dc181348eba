"""Form 25, as an exchange files it."""

from xml.etree.ElementTree import Element

from pitdb.datasets.removals import REMOVALS
from pitdb.sources.endpoint import Parsed
from pitdb.sources.sec.documents.records import Filing, as_rows, text_of

REMOVAL_FORMS = ("25", "25-NSE", "25/A", "25-NSE/A")


def removal_form(form: Element, filing: Filing) -> Parsed:
    removal = {
        "cik": form.findtext("issuer/cik"),
        "accession": filing.accession,
        "filing_date": filing.filing_date,
        "security_class": text_of(form, "descriptionClassSecurity"),
        "exchange": form.findtext("exchange/entityName"),
        "rule": text_of(form, "ruleProvision"),
        "problem": None if filing.filing_date else "a bare Form 25 has no filing date; import the complete submission",
    }
    yield as_rows(REMOVALS, [removal])
