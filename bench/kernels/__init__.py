"""Each kernel beside the machine's own limits."""
