"""How the lists of corporate actions are reconciled with each other, with the closes and with the share counts."""
