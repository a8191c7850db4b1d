"""The table as searches and verdicts read it: levels, sets of rows and their counts."""
