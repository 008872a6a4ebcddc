"""Who and what is near each agent.

The cost functions read `neighbour_lists.py`, which is made once a step by `survey.py`,
`cell_grid.py` and `listing.py`, in that order. Any other system searches at a radius of its own,
with `search.py`. Both rest on `cell_grid.bodies_within`.
"""
