"""What single filings hold: their headers, and the forms that pitdb reads."""
