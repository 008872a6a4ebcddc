"""Teach numba what may be assigned to: a row of a column may, and a named tuple may not.

`in_place(record)` is a reference to a row that a helper can return inside a tuple. numba would copy
a plain record there, and assignments to the copy would be lost.
"""

from typing import Any

from numba import types
from numba.core import errors, imputils
from numba.extending import lower_builtin, models, register_model, type_callable


class _Fields:
    """For uncompiled runs. numpy's own record would hide a field called `size` or `mean`."""

    def __init__(self, record: Any) -> None:
        vars(self)["_record"] = record

    def __getattr__(self, field: str) -> Any:
        return self._record[field]

    def __setattr__(self, field: str, value: Any) -> None:
        self._record[field] = value

    def __repr__(self) -> str:
        return repr(dict(zip(self._record.dtype.names, self._record.item(), strict=True)))


def in_place(record: Any) -> Any:
    return _Fields(record)


class _Reference(types.Record):  # type: ignore[misc]
    """It has a record's fields, and is always passed as a pointer."""

    def __init__(self, record: Any) -> None:
        fields = [(name, info._asdict()) for name, info in record.fields.items()]
        super().__init__(fields, record.size, record.aligned)
        self.record = record


@register_model(_Reference)
class _ReferenceModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.record).get_value_type())


@imputils.lower_setattr_generic(types.BaseNamedTuple)  # type: ignore[untyped-decorator]
def _refuse(target: Any, builder: Any, signature: Any, arguments: Any, field: str) -> None:
    """numba's own refusal says neither where nor why."""
    raise errors.TypingError(f"Cannot resolve setattr: ({signature.args[0]}).{field} = …")


type_callable(in_place)(lambda _: lambda record: _Reference(record))
lower_builtin(in_place, types.Record)(lambda target, builder, signature, arguments: arguments[0])
vars(in_place)["instructions"] = ()  # which says that numba knows it already
