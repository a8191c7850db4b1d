"""What is asked of rules once they are found: edits, plots and trials on other tables."""
