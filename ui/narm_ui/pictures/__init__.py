"""Widgets that show the pictures of findings."""
