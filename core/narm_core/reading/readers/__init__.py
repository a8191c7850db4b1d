"""One reader for each kind of file. Each gives untyped columns of cells."""
