"""Files that people already have, which are imported and never crawled."""
