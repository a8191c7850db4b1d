"""The small picture of each finding, described once for the window and for every report."""
