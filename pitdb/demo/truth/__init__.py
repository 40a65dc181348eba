"""What really happened in the simulated market, one company at a time."""
