"""What parsers yield and tables load: the seam between providers and everything that knows no provider."""
