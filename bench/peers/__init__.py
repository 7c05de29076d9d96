"""One adapter for each peer. Each starts from plain arrays, and its set-up is timed."""
