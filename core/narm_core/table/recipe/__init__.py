"""How the steps of a recipe are carried out, worded and replayed."""
