"""The method behind `fundamentals`: from a filing's tags to items, and from items to quarters and versions."""
