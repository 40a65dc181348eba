"""The earnings spine: one row for each report, with features kept apart from outcomes."""
