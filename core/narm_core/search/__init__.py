"""The search for ranges, sets and their combinations, over sums of any scores."""
