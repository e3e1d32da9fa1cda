"""The runner on a burst target, where the link to the store may drop and home may be gone."""
