"""Each row measures its sides, checks their answers against each other, and yields lines to print."""
