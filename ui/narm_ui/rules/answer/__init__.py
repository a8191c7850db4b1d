"""A run as an answer: the question, the summary above the list, and the rules put to use."""
