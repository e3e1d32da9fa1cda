"""Gives a step all that Run All would have by then, and records what it reads and changes."""
