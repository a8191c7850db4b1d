"""Which rules are listed, and in what order."""
