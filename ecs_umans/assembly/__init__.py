"""What a `Simulation` is made of. Start at `parts.py`."""
