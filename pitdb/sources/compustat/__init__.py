"""Compustat and its link to CRSP, as WRDS exports them. Only the headers of real exports have been seen."""
