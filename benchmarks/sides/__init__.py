"""Programs that a row times in a process, or an environment, of their own."""
