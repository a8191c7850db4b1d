"""The kinds of outcome. Each is one class; `kinds` lists those that an option asks for."""
