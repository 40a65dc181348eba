from pitdb.sources.endpoint import Cause, Provider, Refusal

INDEX_PAGES = "https://www.sec.gov/data-research/sec-markets-data/"


def _refusal(status: int, head: bytes) -> Refusal | None:
    """The refusal that an HTML or XML page stands for. A block and a missing file are both 403, so it decides."""
    if not head.lstrip().lower().startswith((b"<!doctype", b"<html", b"<?xml", b"<error")):
        return None
    if b"Request Rate Threshold Exceeded" in head:
        return Refusal(Cause.BLOCKED, "the SEC blocks this address for ten minutes after too many requests")
    if b"Undeclared Automated Tool" in head:
        return Refusal(Cause.BAD_KEY, "the SEC wants a name and an address; run `pitdb init --contact`")
    if b"<Code>AccessDenied</Code>" in head:
        return Refusal(Cause.NOT_YET, "the file is not published")
    if b"<Code>NoSuchKey</Code>" in head:
        return Refusal(Cause.UNKNOWN, "there is no such file")
    return None


SEC = Provider("sec", "SEC EDGAR", per_minute=600, refusal=_refusal)
