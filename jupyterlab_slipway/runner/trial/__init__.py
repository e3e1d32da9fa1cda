"""A run that Katib starts, as one trial of an experiment."""
