"""What a table's rows are: independent, about units, a series, or a series within each unit."""
