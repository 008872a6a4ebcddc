"""How `@system` makes a threaded kernel of a plain function.

Read `decorator.py`, which makes the class; `runner.py`, which gathers its arrays in each step; and
`agent_loop.py`, which is compiled.
"""
