"""The checks of `run --strict`, which find the mistakes in users' systems that raise no error.

`checks.py` stands around each such system, `watched_world.py` notes what it asks for, `findings.py`
and `kept_arrays.py` judge that, and `shuffling.py` moves the rows between steps.
"""
