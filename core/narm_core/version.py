"""The release number."""

__version__ = "3.0.0"
