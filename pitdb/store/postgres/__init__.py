"""PostgreSQL as production: the current release as tables, and the locks that a team shares."""
