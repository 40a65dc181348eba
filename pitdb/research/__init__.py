"""The extracts that people train models on."""
