import polars as pl

from pitdb.clock.instants import start_of_day
from pitdb.contract.columns import ACCESSION, AVAILABILITY, CIK, PROVENANCE, Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Table
from pitdb.datasets.documents import DOCUMENT_TEXTS
from pitdb.tables.filings import FILING_TIMES, FILINGS, with_filing_availability

FILING_DOCUMENTS = Table(
    "text.filing_documents",
    "Forms 8-K and their Exhibits 99 as plain text. An earnings release is such an exhibit with `reports_results`.",
    columns=(
        CIK,
        ACCESSION,
        Column("sequence", pl.Int32, "The document's place in the filing."),
        Column("form", pl.String, "The filing's form type."),
        Column("filing_date", pl.Date, "The filing's official date."),
        Column("reports_results", pl.Boolean, "Whether the filing has Item 2.02, or Item 12 before August 2004."),
        Column("document_type", pl.String, "Such as `8-K` or `EX-99.1`."),
        Column("file_name", pl.String, "The document's name on EDGAR.", nullable=True),
        Column("text", pl.String, "A line for each paragraph or table row."),
        *AVAILABILITY,
        *PROVENANCE,
    ),
    key=("cik", "accession", "sequence"),
    dated_by="filing_date",
    measures="filing_date",
)


@builds(FILING_DOCUMENTS, loads=DOCUMENT_TEXTS, uses=[FILING_TIMES], yearly=True, by="cik")
def filing_documents(inputs: Inputs) -> Load:
    documents = inputs.load(DOCUMENT_TEXTS).keep_first(FILING_DOCUMENTS.key, "captured_at")
    return documents.then(with_filing_availability, inputs[FILINGS]).reject(
        pl.col("available_at") < start_of_day(pl.col("filing_date")), "`filings` has its accession on an earlier day"
    )
