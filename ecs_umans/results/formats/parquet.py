"""Parquet.

A Parquet file is unreadable until its footer is written, which a full disk or a killed process
prevents. So the `.part` file is an Arrow stream, which is readable up to any point, and is turned
into Parquet at the end.
"""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import replace

import pyarrow
import pyarrow.parquet

from ecs_umans.geometry.space import Space
from ecs_umans.results.arrow import ArrowTable, schema_of
from ecs_umans.results.formats.result_file import ResultFile, append_all_or_nothing

_GROUP_ROWS = 65_536


class ParquetFile(ResultFile):
    def create(self, space: Space) -> None:
        self.part.write_bytes(schema_of(self.layout).serialize())

    def _append(self, table: ArrowTable) -> None:
        (batch,) = table.combine_chunks().to_batches()
        append_all_or_nothing({self.part: batch.serialize()})

    def finish(self, space: Space) -> None:
        try:
            with (
                self.path.open("wb") as file,
                pyarrow.parquet.ParquetWriter(file, schema_of(self.layout)) as writer,
            ):
                for table in _regrouped(self.batches()):
                    writer.write_table(table)
        except BaseException:
            self.path.unlink(missing_ok=True)
            raise
        self.part.unlink()

    def batches(self) -> Iterator[ArrowTable]:
        with self.current.open("rb") as file:
            if self.current == self.part:
                with contextlib.suppress(OSError):  # a killed process leaves half a batch
                    yield from map(pyarrow.table, pyarrow.ipc.open_stream(file))
            else:
                yield from map(pyarrow.table, pyarrow.parquet.ParquetFile(file).iter_batches())

    def mark(self) -> int:
        super().mark()
        return self.rows

    def reaches(self, mark: int) -> bool:
        return self.current.exists() and sum(map(len, self.batches())) >= mark

    def rewind(self, mark: int) -> None:
        """Parquet cannot be cut, so the rows go into a new stream, which then takes over."""
        kept = replace(self, path=self.path.with_name(self.path.name + ".rewound"), rows=0)
        kept.create(Space())
        for table in self.batches():
            if len(table := table.slice(0, mark - kept.rows)):
                kept.append(table)
        kept.part.replace(self.part)
        self.path.unlink(missing_ok=True)


def _regrouped(tables: Iterable[ArrowTable]) -> Iterator[ArrowTable]:
    """In groups of one size, so that the bytes do not depend on when the rows were flushed."""
    rest = None
    for table in tables:
        rest = table if rest is None else pyarrow.concat_tables([rest, table])
        while len(rest) >= _GROUP_ROWS:
            yield rest.slice(0, _GROUP_ROWS).combine_chunks()
            rest = rest.slice(_GROUP_ROWS)
    if rest:
        yield rest.combine_chunks()
