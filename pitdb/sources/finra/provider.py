from pitdb.sources.endpoint import Cause, Provider, Refusal


def _refusal(status: int, head: bytes) -> Refusal | None:
    """A file that is not out yet is a 403, and so is a block. Only the first says `AccessDenied`."""
    if status != 403:
        return None
    if b"AccessDenied" in head:
        return Refusal(Cause.NOT_YET, "FINRA has not published the file")
    return Refusal(Cause.FORBIDDEN, "FINRA's network blocks this client (HTTP 403)")


FINRA = Provider("finra", "FINRA", per_minute=60, refusal=_refusal)
