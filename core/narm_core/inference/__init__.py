"""One test, the correction for the search, and one ladder of verdicts."""
