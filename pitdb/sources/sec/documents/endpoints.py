"""One filing, in the three shapes in which EDGAR serves it: complete, its header alone, or one XML document."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable
from typing import NamedTuple
from xml.etree.ElementTree import Element

from pitdb import limits
from pitdb.datasets.documents import DOCUMENT_TEXTS
from pitdb.datasets.filings import FILING_ENTRIES
from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.datasets.industries import FILING_INDUSTRIES
from pitdb.datasets.ownership import HOLDING_LINES, INSIDER_LINES
from pitdb.datasets.removals import REMOVALS
from pitdb.datasets.share_classes import CLASS_COUNTS
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import Crawl, History
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.sec.documents.header import Header
from pitdb.sources.sec.documents.holdings_form import HOLDINGS_FORMS, bare_cover, bare_table, holdings_form
from pitdb.sources.sec.documents.insider_form import INSIDER_FORMS, insider_form
from pitdb.sources.sec.documents.items import reports_results
from pitdb.sources.sec.documents.plain_text import plain_text
from pitdb.sources.sec.documents.records import Filing, Record, as_rows, read_xml
from pitdb.sources.sec.documents.removal_form import REMOVAL_FORMS, removal_form
from pitdb.sources.sec.documents.share_classes import class_counts, listed_securities
from pitdb.sources.sec.documents.wanted import FIRST_INSIDER_FORM_DAY, covers_to_read, filings_to_read, filings_to_time
from pitdb.sources.sec.documents.xbrl import facts_by_concept
from pitdb.sources.sec.provider import SEC

_ARCHIVE = "https://www.sec.gov/Archives/edgar/data/{cik}"
_FORM_DATASETS = (INSIDER_LINES, HOLDING_LINES, REMOVALS, SYMBOL_EVIDENCE)
_SUBMISSION = re.compile(rb"\s*(-----BEGIN PRIVACY-ENHANCED|<(SEC|IMS)-DOCUMENT>|<SUBMISSION>)")
_SUBMISSION_END = re.compile(rb"</((SEC|IMS)-DOCUMENT|SUBMISSION)>")
_HEADER_PAGE = re.compile(rb"\s*(<HTML><HEAD><TITLE>SEC EDGAR Submission|<SEC-HEADER>)", re.IGNORECASE)
_XML_FORM = re.compile(rb"<(\w+:)?(ownershipDocument|informationTable|notificationOfRemoval)\b|edgar/thirteenffiler")
_XBRL = re.compile(rb"xbrl\.org/20\d\d/inlineXBRL|<(\w+:)?xbrl\s[^>]*xmlns")
_DATASET_OF_FORM = {
    **dict.fromkeys(INSIDER_FORMS, INSIDER_LINES),
    **dict.fromkeys(HOLDINGS_FORMS, HOLDING_LINES),
    **dict.fromkeys(REMOVAL_FORMS, REMOVALS),
}
_BARE_READERS = {
    "ownershipDocument": insider_form,
    "informationTable": bare_table,
    "edgarSubmission": bare_cover,
    "notificationOfRemoval": removal_form,
}


class _Document(NamedTuple):
    kind: str
    name: str
    content: bytes


@endpoint(
    SEC,
    _ARCHIVE + "/{accession}.txt",
    _ARCHIVE + "/{folder}/{accession}.txt",
    yields=(FILING_ENTRIES, FILING_INDUSTRIES, DOCUMENT_TEXTS, *_FORM_DATASETS),
    recognises=lambda capture: bool(_SUBMISSION.match(capture.head)),
    crawl=Crawl(
        filings_to_read,
        refresh=None,
        priority=60,
        cut_by_since=History("insider trades and releases", FIRST_INSIDER_FORM_DAY),
    ),
)
def complete_submission(capture: Capture) -> Parsed:
    if not _SUBMISSION_END.search(capture.body[-1000:]):
        raise UnreadableFile("it is cut short, or is no complete submission: the closing tag is missing")
    head, *parts = capture.body.split(b"<DOCUMENT>")
    header, documents = Header(head.decode("latin-1")), [_document(part) for part in parts]
    yield from header.datasets()
    if header.form.startswith("8-K"):
        yield as_rows(DOCUMENT_TEXTS, list(_texts(header, documents)))
    elif header.form in _DATASET_OF_FORM:
        yield from _form(header, [root for document in documents if (root := _xml_in(document)) is not None])


@endpoint(
    SEC,
    _ARCHIVE + "/{folder}/{accession}-index-headers.html",
    _ARCHIVE + "/{folder}/{accession}.hdr.sgml",
    yields=(FILING_ENTRIES, FILING_INDUSTRIES),
    recognises=lambda capture: bool(_HEADER_PAGE.match(capture.head)),
    crawl=Crawl(filings_to_time, refresh=None, priority=25, moves=True),
)
def filing_header(capture: Capture) -> Parsed:
    header, closed, _ = capture.body.decode("latin-1").partition("</SEC-HEADER>")
    if not closed:
        raise UnreadableFile("it is cut short, or is no filing header: the closing tag is missing")
    yield from Header(header).datasets()


def _is_xml_form(capture: Capture) -> bool:
    is_markup = capture.head.removeprefix(BOM_UTF8).lstrip().startswith(b"<")
    return is_markup and not _SUBMISSION.match(capture.head) and bool(_XML_FORM.search(capture.head))


@endpoint(
    SEC,
    _ARCHIVE + "/{folder}/{document}.xml",
    _ARCHIVE + "/{folder}/",
    yields=_FORM_DATASETS,
    recognises=_is_xml_form,
)
def xml_form(capture: Capture) -> Parsed:
    """A Form 3, 4, 5, 13F or 25 alone. Never crawled: the complete submission has its acceptance time too."""
    root = read_xml(capture.body)
    if root.tag not in _BARE_READERS:
        raise UnreadableFile("it is not a Form 3, 4, 5, 13F or 25")
    yield from _BARE_READERS[root.tag](root, Filing(_accession_of(capture)))


@endpoint(
    SEC,
    _ARCHIVE + "/{folder}/{document}.htm",
    _ARCHIVE + "/{folder}/{document}.xml",
    yields=(CLASS_COUNTS, SYMBOL_EVIDENCE),
    recognises=lambda capture: bool(_XBRL.search(capture.head)) and not _SUBMISSION.match(capture.head),
    crawl=Crawl(covers_to_read, refresh=None, priority=45),
)
def cover_page(capture: Capture) -> Parsed:
    """A filing's own XBRL, inline or as an instance. Only its symbols and share counts are read."""
    if capture.size > limits.MAX_XBRL_BYTES:
        raise UnreadableFile(f"it has {capture.size:,} bytes, past the limit of {limits.MAX_XBRL_BYTES:,} for XBRL")
    accession = _accession_of(capture)
    if _XBRL.search(capture.head):
        facts = facts_by_concept(read_xml(capture.body))
        records = class_counts(facts)
        yield as_rows(SYMBOL_EVIDENCE, list(listed_securities(facts)))
    elif b"</html>" in capture.body[-1000:].lower():
        records = [{"problem": "the page has no inline XBRL"}]
    else:
        raise UnreadableFile("it is cut short, or is no filing's main document")
    yield as_rows(CLASS_COUNTS, [{**record, "accession": accession} for record in records])


def _accession_of(capture: Capture) -> str | None:
    """The accession number in the URL's folder or the file's name. Its middle digits are a year of this century."""
    named = re.search(r"(?<!\d)(\d{10})-?(\d\d)-?(\d{6})(?!\d)", f"{capture.params.get('folder')} {capture.name}")
    return "-".join(named.groups()) if named and int(named[2]) <= capture.day.year % 100 else None


def _document(part: bytes) -> _Document:
    labels, _, content = part.partition(b"<TEXT>")
    tags = dict(re.findall(r"<(\w+)>([^<\r\n]*)", labels.decode("latin-1")))
    return _Document(tags.get("TYPE", "").strip(), tags.get("FILENAME", "").strip(), content.rpartition(b"</TEXT>")[0])


def _xml_in(document: _Document) -> Element | None:
    inside = document.content.partition(b"<XML>")[2].rpartition(b"</XML>")[0]
    return read_xml(inside) if inside else None


def _form(header: Header, roots: list[Element]) -> Parsed:
    if not roots:
        unread = {"accession": header.filing.accession, "problem": "the form is free text, not XML"}
        return [as_rows(_DATASET_OF_FORM[header.form], [unread])]
    if header.form in HOLDINGS_FORMS:
        return holdings_form(roots[0], roots[1:], header.filing)
    return (insider_form if header.form in INSIDER_FORMS else removal_form)(roots[0], header.filing)


def _texts(header: Header, documents: list[_Document]) -> Iterable[Record]:
    """The report itself and its Exhibits 99, which is where a press release goes."""
    for sequence, (kind, name, content) in enumerate(documents, 1):
        if not kind.startswith(("8-K", "EX-99")):
            continue
        encoded = re.match(rb"\s*(<PDF>\s*)?begin \d{3} ", content)
        document = {
            "accession": header.filing.accession,
            "sequence": sequence,
            "form": header.form,
            "filing_date": header.filing.filing_date,
            "reports_results": reports_results(header.items),
            "document_type": kind,
            "file_name": name,
            "text": None if encoded else plain_text(content.decode(errors="replace")),
            "problem": "the document is a PDF or a picture" if encoded else None,
        }
        yield from ({**document, "cik": cik} for cik in header.parties)
