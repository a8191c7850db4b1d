"""Distributions, ranks, binning, sampling and the one fit. Nothing here knows of rules."""
