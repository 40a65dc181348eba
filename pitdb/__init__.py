"""A point-in-time database of US stocks for quant research.

Only the names in `__all__` are public. Every module below this one is internal, and may change.
"""

from pitdb.errors import PitdbError, UnknownSymbol
from pitdb.reader.database import Database, connect
from pitdb.reader.snapshot import Snapshot
from pitdb.research.panel.factor import Factor

__all__ = ["Database", "Factor", "PitdbError", "Snapshot", "UnknownSymbol", "connect"]
