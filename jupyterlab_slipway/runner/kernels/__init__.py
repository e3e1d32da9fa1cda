"""Runs the cells of a notebook that is not in Python, in its own kernel."""
