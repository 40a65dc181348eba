"""The largest inputs that pitdb takes. Each is well above the SEC's bulk zips."""

GIB = 1 << 30

MAX_FILE_BYTES = 8 * GIB
MAX_BYTES_IN_MEMORY = 2 * GIB
MAX_XBRL_BYTES = 100 << 20  # Its tree takes ten times that in memory.
MAX_ZIP_EXPANDED_BYTES = 100 * GIB
MAX_ZIP_MEMBERS = 5_000_000
MAX_EXPANSION_RATIO = 200
MAX_NESTING = 3

# Small files of one repeated row compress better than any ratio that large files reach.
EXPANSION_ALLOWANCE_BYTES = 64 << 20


def largest_expansion(packed_bytes: int, ceiling: int) -> int:
    """The most that a compressed file of this size may expand to."""
    return min(ceiling, max(EXPANSION_ALLOWANCE_BYTES, packed_bytes * MAX_EXPANSION_RATIO))
