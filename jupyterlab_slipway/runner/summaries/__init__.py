"""What a preview shows of a kept variable, so that nobody has to unpickle it."""
