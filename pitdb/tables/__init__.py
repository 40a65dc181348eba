"""A module for each table: its contract, and the function that builds it."""
