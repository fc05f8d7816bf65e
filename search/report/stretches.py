"""Sets of characters, kept as ranges."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator


class Stretches:
    """Ranges in order and without overlaps."""

    def __init__(self, ranges: Iterable[tuple[int, int]] = ()) -> None:
        self._starts: list[int] = []
        self._ends: list[int] = []
        for start, end in sorted(ranges):
            if self._ends and start <= self._ends[-1]:
                self._ends[-1] = max(self._ends[-1], end)
            elif start < end:
                self._starts.append(start)
                self._ends.append(end)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return zip(self._starts, self._ends, strict=True)

    def outside(self, start: int, end: int) -> list[tuple[int, int]]:
        """What is left of this range."""
        free = []
        for at in range(bisect_right(self._ends, start), bisect_left(self._starts, end)):
            if start < self._starts[at]:
                free.append((start, self._starts[at]))
            start = self._ends[at]
        return [*free, (start, end)] if start < end else free

    def inside(self, start: int, end: int) -> list[tuple[int, int]]:
        """What of this range they hold."""
        touched = range(bisect_right(self._ends, start), bisect_left(self._starts, end))
        return [(max(self._starts[at], start), min(self._ends[at], end)) for at in touched]

    def size_outside(self, start: int, end: int) -> int:
        return sum(high - low for low, high in self.outside(start, end))

    def size_inside(self, start: int, end: int) -> int:
        return end - start - self.size_outside(start, end)

    def add(self, start: int, end: int) -> None:
        """The range must lie outside the others."""
        at = bisect_left(self._starts, start)
        self._starts.insert(at, start)
        self._ends.insert(at, end)
