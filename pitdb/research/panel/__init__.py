"""The monthly factor panel.

`stock_months` says which stocks there were and what had been disclosed at each month's close, `monthly_returns`
reduces the days, and `factor_panel` looks back over the two.
"""
