"""A step that trains: several nodes, each with one or more ranks, that start and stop together."""
