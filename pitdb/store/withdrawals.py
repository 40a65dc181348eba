"""Which captures the user has taken out of the build.

A withdrawal is itself a raw file with an entry in the manifest. So it is verified and backed up like any other, each
release lists those that it was built with, and a pitdb that does not know the endpoint refuses the archive.
"""

import re
import uuid
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Literal, NamedTuple

import msgspec

from pitdb.store.archive import Archive, Entry, Segment

SOURCE, ENDPOINT = "corrections", "withdrawals"

Action = Literal["withdrawn", "replaced", "restored"]


class Reading(msgspec.Struct, frozen=True):
    """One capture of a raw file, with what was said about it."""

    source: str
    endpoint: str
    sha256: str
    identity: str
    captured_at: datetime
    name: str | None
    url: str | None
    symbol: str | None
    is_dated: bool

    @classmethod
    def of(cls, entry: Entry) -> "Reading":
        said = (entry.name, entry.url, entry.params.get("symbol"), entry.captured_at != entry.ingested_at)
        return cls(entry.source, entry.endpoint, entry.sha256, entry.identity, entry.captured_at, *said)

    @property
    def key(self) -> tuple[str, datetime]:
        return self.identity, self.captured_at

    @property
    def basis(self) -> str | None:
        return self.identity.rpartition(" ")[2] or None

    @property
    def declaration(self) -> str:
        """Such as `--table ranks --lag 2d`."""
        flags = re.search(r" (--(?:table|index|lag) .*) ", self.identity)
        return flags[1] if flags else ""


class Decision(NamedTuple):
    reading: Reading
    action: Action
    reason: str


class Record(msgspec.Struct, frozen=True):
    """A line of a withdrawal's file. The highest number has the last word, whatever the clock said."""

    number: int
    action: Action
    reason: str
    reading: Reading


class Withdrawals:
    def __init__(self, archive: Archive, segments: Iterable[Segment]) -> None:
        self._archive, self._records = archive, list[Record]()
        entries = (entry for segment in segments if segment.source == SOURCE for entry in archive.entries(segment))
        for entry in (entry for entry in entries if entry.endpoint == ENDPOINT):
            with archive.open(entry.sha256) as body:
                self._records += msgspec.json.Decoder(Record).decode_lines(body.read())

    def in_force(self) -> dict[tuple[str, datetime], Record]:
        """The record of each reading that is out, by the reading's key."""
        last = {record.reading.key: record for record in sorted(self._records, key=lambda record: record.number)}
        return {key: record for key, record in last.items() if record.action != "restored"}

    def add(self, decisions: Sequence[Decision]) -> None:
        """The caller holds the build lock."""
        if not decisions:
            return
        first, now = max((record.number for record in self._records), default=0) + 1, datetime.now(UTC)
        records = [
            Record(number, action, reason, reading) for number, (reading, action, reason) in enumerate(decisions, first)
        ]
        stored = self._archive.store(msgspec.json.Encoder().encode_lines(records))
        entry = Entry(
            source=SOURCE,
            endpoint=ENDPOINT,
            name=f"{ENDPOINT}-{first}.jsonl",
            sha256=stored.sha256,
            size=stored.size,
            captured_at=now,
            ingested_at=now,
            run_id=uuid.uuid4().hex,
        )
        self._archive.record([entry])
        self._records += records
