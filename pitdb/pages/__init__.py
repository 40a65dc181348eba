"""Self-contained HTML pages: the report on a release, and one company's."""
