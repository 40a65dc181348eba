"""What the readers of single filings share. They build plain records, since a filing has few rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, ParseError

import polars as pl
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from pitdb.contract.dataset import Dataset
from pitdb.errors import UnreadableFile

Record = Mapping[str, object]


@dataclass(frozen=True)
class Filing:
    """What is known of the filing that a document is part of. For a bare document that may be nothing."""

    accession: str | None = None
    filing_date: str | None = None


def as_rows(dataset: Dataset, records: Sequence[Record]) -> tuple[Dataset, pl.DataFrame]:
    """Every column as text, so that the rows of many small files are typed together."""
    names = (*dataset.columns, "problem")
    return dataset, pl.DataFrame(records, schema=dict.fromkeys(names, pl.String))


def read_xml(content: bytes) -> Element:
    """The root element, without namespaces, whose prefixes filers choose freely."""
    try:
        root: Element = fromstring(content.strip())
    except DefusedXmlException:
        raise UnreadableFile("its XML declares entities, which pitdb never resolves") from None
    except ParseError as error:
        raise UnreadableFile(f"its XML is cut short or damaged ({error})") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def text_of(element: Element, tag: str) -> str | None:
    """The text of the first such element at any depth, or of the `value` inside it."""
    found = next(element.iter(tag), None)
    return None if found is None else (found.findtext("value") or found.text or "").strip() or None
