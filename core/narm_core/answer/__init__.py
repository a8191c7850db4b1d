"""What rules say about an outcome: by how much, among rows alike, and for rows yet to come."""
