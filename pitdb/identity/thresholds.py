"""How far each kind of evidence is trusted, and how many days sources may differ by."""

EVIDENCE_RANKS = {
    "correction": 0,
    "own_id": 1,
    "symbol_change": 1,
    "directory": 2,
    "short_interest": 2,
    "fails_to_deliver": 2,
    "submissions": 3,
    "ticker_file": 3,
    "vendor_delisting": 4,
    "cover_page": 4,
    "ownership_form": 5,
    "daily_bar": 5,
    "dated_listing": 5,
    "dated_delisting": 5,
    "vendor_listing": 6,
    "document_name": 6,
    "stale_ticker_file": 7,
    "prices": 8,
}
"""Where evidence disagrees about a day, the lower rank wins."""
FIRM_RANK = 2
"""Up to this rank, evidence is true of its own day. Beyond it, evidence can outlive its subject."""
IN_USE_RANK = 5
"""Evidence beyond this rank repeats dead symbols for years, so it never shows that one is still in use."""

FOREVER = 1_000_000
PAUSE_DAYS = 45
"""A pause this short is no break: short interest comes twice a month, and exchanges rest a symbol for longer."""
SIGHTING_LAG_DAYS = 120
"""How long the SEC's files and insiders go on using an old symbol."""
SLACK_DAYS = 12
"""How far two sources may differ on a last day of trading. Form 25 takes effect after ten days."""
SUCCESSION_DAYS = 2 * 365
"""Ticker files can be over a year apart, so a new holding company may be seen that long after the old one."""

DATED_LISTS = ("dated_listing", "dated_delisting")
"""They give no name. The symbol is that of the last day, and the first day may have had another."""
DELISTINGS = ("vendor_delisting", "dated_delisting")
