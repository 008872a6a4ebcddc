"""The ways to turn costs into an acceleration."""
