"""Working out from a column's values how it is to be read."""
