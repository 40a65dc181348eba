"""The factor panel for any trading days. It is computed on read, with the monthly panel's own rules."""
