"""An error from a user's code, as one line that says who failed, when and where."""

from ecs_umans.errors import InputError, RunError
from ecs_umans.user_code.locations import users_frame

_HINTS = {
    "read-only": "that array is only a copy; write to world.columns(…), or call a set_… method",
    "broadcast": "an array needs one value for each agent, or else a single number",
    "setting an array element": "a field holds one number; set x and y separately",
    "no field of name": "the manual's page on extending lists each component's fields",
}


def failure(who: str, when: str, error: Exception) -> RunError:
    cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    hint = next((f"; {hint}" for sign, hint in _HINTS.items() if sign in cause), "")
    own = users_frame(error)
    place = f" ({own[0].f_code.co_filename}:{own[1]})" if own else ""
    return RunError(f"{who} failed {when}{place}: {cause.strip()}{hint}")
