"""How parsed datasets, tables and the steps that build them are declared."""
