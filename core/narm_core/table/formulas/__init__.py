"""Formulas as typed in a spreadsheet. They are parsed and interpreted, never run as code."""
