"""Ken French's data library."""
