"""Finds look-ahead and survivorship bias in a table that was made elsewhere."""
