"""The factors that come with pitdb, by the kind of data they need."""

from pitdb.research.panel.factors import ownership, prices, statements

LOOKING_BACK = prices.FACTORS
OF_ONE_ROW = (*statements.FACTORS, *ownership.FACTORS)
"""These see only the month's own row, with the factors above in it, which costs a sixth as much."""

FACTORS = (*LOOKING_BACK, *OF_ONE_ROW)
