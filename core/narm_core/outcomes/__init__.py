"""The kinds of outcome. Each is one class, and `outcomes.choosing` picks among them."""
