"""Moves Python objects from one process to another, with their identities and shared parts."""
