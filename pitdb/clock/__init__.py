"""The trading calendar, New York time, and the rules that say when a fact became public."""
