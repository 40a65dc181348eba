"""FRED, and ALFRED, its archive of vintages."""
