"""A point-in-time database of US stocks for quant research."""
