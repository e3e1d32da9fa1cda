"""Variables and token files that travel as a Secret, and are kept out of the store."""
