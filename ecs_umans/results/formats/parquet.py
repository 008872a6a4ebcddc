"""Parquet.

A Parquet file is unreadable until its footer is written, which a full disk or a killed process
prevents. So the `.part` file is an Arrow stream, which is readable up to any point, and is turned
into Parquet at the end.
"""

import contextlib
from collections.abc import Iterator

import pyarrow
import pyarrow.parquet

from ecs_umans.geometry.space import Space
from ecs_umans.results.arrow import ArrowTable, schema_of
from ecs_umans.results.formats.result_file import ResultFile, append_all_or_nothing


class ParquetFile(ResultFile):
    def create(self, space: Space) -> None:
        self.part.write_bytes(schema_of(self.layout).serialize())

    def append(self, table: ArrowTable) -> None:
        (batch,) = table.combine_chunks().to_batches()
        append_all_or_nothing({self.part: batch.serialize()})

    def finish(self, space: Space) -> None:
        try:
            with (
                self.path.open("wb") as file,
                pyarrow.parquet.ParquetWriter(file, schema_of(self.layout)) as writer,
            ):
                for table in self.batches():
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
