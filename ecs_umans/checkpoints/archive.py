"""The file of a checkpoint: a zip of JSON, .npy arrays and Arrow tables."""

import io
import json
import zipfile
from typing import Any

import numpy as np

from ecs_umans.checkpoints.encoding import Decoder, Document, Encoder
from ecs_umans.checkpoints.objects import find_classes


def write_document(archive: zipfile.ZipFile, name: str, document: Document) -> None:
    """A `ZipInfo` has a fixed date, so equal documents give equal bytes."""
    text = {"classes": document.classes, "arrays": len(document.arrays), "tree": document.tree}
    archive.writestr(zipfile.ZipInfo(f"{name}.json"), json.dumps(text, separators=(",", ":")))
    with archive.open(zipfile.ZipInfo(f"{name}.arrays"), "w", force_zip64=True) as member:
        for array in document.arrays:
            np.lib.format.write_array(member, array, allow_pickle=False)


def read_document(archive: zipfile.ZipFile, name: str) -> Document:
    text = json.loads(archive.read(f"{name}.json"))
    with archive.open(f"{name}.arrays") as member:
        arrays = [
            np.lib.format.read_array(member, allow_pickle=False) for _ in range(text["arrays"])
        ]
    return Document(text["tree"], text["classes"], arrays)


def packed(value: Any) -> tuple[bytes, list[type]]:
    """A value as bytes, with the classes that it takes to unpack them."""
    with zipfile.ZipFile(memory := io.BytesIO(), "w") as archive:
        write_document(archive, "value", (encoder := Encoder()).document(value))
    return memory.getvalue(), encoder.classes


def unpacked(data: bytes) -> Any:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        document = read_document(archive, "value")
    return Decoder(document, find_classes(document.classes)).value()
