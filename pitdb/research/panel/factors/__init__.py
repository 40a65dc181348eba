"""The factors that come with pitdb, by the kind of data they need."""

from pitdb.research.panel.factors import ownership, prices, statements

FACTORS = (*prices.FACTORS, *statements.FACTORS, *ownership.FACTORS)
