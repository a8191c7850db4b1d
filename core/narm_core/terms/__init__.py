"""What a fit can hold or test: the rows of a rule, a trend, or a whole column."""
