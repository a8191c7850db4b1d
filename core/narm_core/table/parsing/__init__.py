"""Numbers, dates and times as people type them."""
