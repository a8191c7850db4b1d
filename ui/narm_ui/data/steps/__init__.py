"""The dialogs that add a step to the recipe of a table."""
