"""What notebooks import. It needs only a release, and none of the code that built it."""
