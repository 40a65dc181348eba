"""Finds look-ahead in a table that was made elsewhere."""
