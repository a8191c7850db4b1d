"""What rows are worth as evidence, where they are units or a series."""
