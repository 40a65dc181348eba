"""Factors of who holds a stock, and who has sold it short."""

from polars import col

from pitdb.research.panel.factor import Factor, ratio

FACTORS = (
    Factor(
        "short_interest",
        ratio(col.shares_short, col.shares),
        "Shares short / shares, on one split basis.",
        sign=-1,
        paper="Dechow, Hutton, Meulbroek, Sloan 2001",
    ),
    Factor(
        "days_to_cover",
        col.days_to_cover,
        "Shares short / the mean daily volume that FINRA reports with them.",
        sign=-1,
        paper="Hong, Li, Ni, Scheinkman, Yan 2015",
    ),
    Factor(
        "insider_npr",
        ratio(col.insider_buys - col.insider_sells, col.insider_buys + col.insider_sells),
        "(Buys - sells) / (buys + sells), counting insiders' open-market trades in common stock of 6 months.",
        sign=1,
        paper="Lakonishok, Lee 2001",
    ),
    Factor(
        "inst_ownership",
        ratio(col.shares_held, col.shares),
        "Shares in 13F filings / shares, on one split basis.",
        paper="Nagel 2005",
    ),
    Factor(
        "breadth_change",
        ratio(col.net_new_holders, col.earlier_managers),
        "Change in 13F holders, among managers who filed for both quarters, / the earlier quarter's managers.",
        sign=1,
        paper="Chen, Hong, Stein 2002",
    ),
)
