"""A run as an answer: effects, the columns that matter, predictions, and their wording."""
