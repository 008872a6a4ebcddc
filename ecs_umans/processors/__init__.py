"""Output processors: the systems of the last phase, which measure and change nothing."""
