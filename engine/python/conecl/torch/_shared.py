from collections.abc import Callable
from typing import Any, Generic, TypeVar

_Value = TypeVar("_Value")


class Shared(Generic[_Value]):
    """Holds a native object, which cannot be copied, so that a model that uses it can be.

    A deep copy shares the object. A pickle holds `make`, and loading it makes another.
    """

    def __init__(self, make: Callable[[], _Value]) -> None:
        self._make = make
        self.value = make()

    def __deepcopy__(self, memo: object) -> "Shared[_Value]":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Shared, (self._make,)
