"""What it takes to compile a user's plain function, be it a cost function or a system.

`settings.py` reads its parameters, `views.py` makes the `agent` and the `other` that it sees,
`snapshot.py` fixes the code and values that it reaches, and `errors.py` says where it went wrong.
"""
