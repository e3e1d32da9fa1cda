"""Keeps a training's checkpoint folder in the store, and puts it back on every node."""
