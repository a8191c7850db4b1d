"""The Experiments page: algorithms side by side, over tables and seeds."""
