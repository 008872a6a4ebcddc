"""Who and what is near each agent. Read `neighbourhood.py`, then `search.py`."""
