"""Checkpoints: a simulation as plain data, and back.

Loading puts a simulation together as for a new run, and then pours the saved state into its parts.
Read `checkpoint.py` first.
"""
