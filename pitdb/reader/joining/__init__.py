"""The as-of join: gives each of a user's rows what was public at its own time."""
