"""From the providers to the raw archive: what to ask for, how politely, and what to make of each reply."""
