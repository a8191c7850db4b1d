"""Two questions with views of their own: reaching a target, and a map of the columns."""
