"""Copies, recodes and totals: what the owner of a table already knows."""
