"""Who and what is near each agent.

`neighbourhood.py` is the result. It is made by `survey.py`, `cell_grid.py` and `lists.py`, in that
order. For a search of its own, a kernel calls `cell_grid.bodies_within`.
"""
