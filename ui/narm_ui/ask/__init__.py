"""The Ask page: the questions that fit a table."""
