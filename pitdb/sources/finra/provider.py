from pitdb.sources.endpoint import Cause, Provider, Refusal


def _refusal(status: int, head: bytes) -> Refusal | None:
    # A file that is not out yet is a 403, not a 404.
    return Refusal(Cause.NOT_YET, "FINRA has not published the file") if status == 403 else None


FINRA = Provider("finra", "FINRA", per_minute=60, refusal=_refusal)
