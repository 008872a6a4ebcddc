"""Making millions of objects at once, as loading a crowd or compiling does."""

import contextlib
import gc
from collections.abc import Iterator

_MANY = 1_000_000


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """The garbage collector would search the new objects again and again, and find nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if gc.get_count()[0] > _MANY and not gc.get_freeze_count():
            gc.freeze()  # these two make them old, which spares them two searches
            gc.unfreeze()
        if was_enabled:
            gc.enable()
