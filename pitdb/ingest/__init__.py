"""From files on disk into the raw archive, and from there to each dataset's distinct rows."""
