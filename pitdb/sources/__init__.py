"""A package per provider. Each declares a `Provider` and its `Endpoint`s, and is found by being here."""
