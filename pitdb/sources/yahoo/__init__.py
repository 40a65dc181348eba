"""Yahoo, by import only: no terms allow crawling it."""
