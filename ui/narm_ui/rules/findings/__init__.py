"""The answer as a page to read: a few sentences, then each finding with its picture."""
