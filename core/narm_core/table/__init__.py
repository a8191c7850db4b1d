"""The immutable Table, its column types, and the changes that a user makes to it."""
