"""What travels to the workers, so that they need no shared disk."""

import atexit
import functools
import hashlib
import inspect
import shutil
import sys
import tempfile
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any, Self

import ecs_umans
from ecs_umans import components, systems
from ecs_umans.checkpoints.archive import packed
from ecs_umans.user_code.imports import with_its_imports
from ecs_umans.user_code.loading import load_plugin
from ecs_umans.user_code.locations import is_built_in, source_digest

_installed: dict[str, list[ModuleType]] = {}
"""This process's plug-ins, under their digest. A study with other ones replaces them."""
_imported: set[str] = set()


def digest_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@functools.cache
def engine_digest() -> str:
    """Of ecs_umans's own code, which is an input of every run too."""
    folders = [Path(package.__path__[0]) for package in (ecs_umans, components, systems)]
    sources = {file.read_text("utf-8") for folder in folders for file in folder.rglob("*.py")}
    return digest_of(sorted(sources))


@dataclass(frozen=True)
class Payload:
    """A value, such as a scenario with all that its files included, as bytes."""

    data: bytes
    digest: str

    @classmethod
    def of(cls, value: Any, named_classes: Iterable[type] = ()) -> tuple[Self, list[type]]:
        """With the users' classes that it needs: those in it, and those that it only names."""
        data, classes = packed(value)
        own = [kind for kind in (*classes, *named_classes) if not is_built_in(kind)]
        return cls(data, digest_of(hashlib.sha256(data).digest(), [*map(_code_of, own)])), own


@dataclass(frozen=True)
class PluginFile:
    folder: str
    name: str
    files: dict[str, bytes]
    """The file itself and those beside it that it imports, by their paths within the folder."""

    @classmethod
    def of(cls, file: Path) -> Self:
        paths = with_its_imports(file)
        files = {path.relative_to(file.parent).as_posix(): path.read_bytes() for path in paths}
        return cls(str(file.parent), file.name, files)

    @property
    def top_level_names(self) -> set[str]:
        return {Path(name).parts[0].removesuffix(".py") for name in self.files}

    def load(self) -> ModuleType:
        """In place if the same files are there, since their compiled code is cached beside them."""
        folder = Path(self.folder)
        paths = {folder / name: data for name, data in self.files.items()}
        if not all(path.is_file() and path.read_bytes() == data for path, data in paths.items()):
            folder = Path(tempfile.mkdtemp(prefix="ecs_umans-"))
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
            for name, data in self.files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(data)
        _imported.update(self.top_level_names)
        return load_plugin(folder / self.name)


@dataclass(frozen=True)
class PluginFiles:
    each: tuple[PluginFile, ...]
    digest: str

    @classmethod
    def of(cls, given: Sequence[str | PathLike[str] | ModuleType]) -> Self:
        """Files are loaded here too, since the scenario may need their classes."""
        _forget_earlier_plugins()
        modules = [p if isinstance(p, ModuleType) else load_plugin(Path(p)) for p in given]
        each = tuple(PluginFile.of(Path(inspect.getfile(module)).absolute()) for module in modules)
        plugins = cls(each, digest_of([(plugin.name, plugin.files) for plugin in each]))
        _installed[plugins.digest] = modules
        _imported.update(name for plugin in each for name in plugin.top_level_names)
        return plugins

    def define(self, kind: type) -> bool:
        file = Path(getattr(inspect.getmodule(kind), "__file__", "")).absolute()
        return any(
            file == Path(plugin.folder, name) for plugin in self.each for name in plugin.files
        )

    def modules(self) -> list[ModuleType]:
        """Loaded once in each worker, so that their kernels are compiled once."""
        if self.digest not in _installed:
            folders = _forget_earlier_plugins()
            sys.path[:] = [entry for entry in sys.path if entry not in folders]
            _installed[self.digest] = [plugin.load() for plugin in self.each]
        return _installed[self.digest]


def _forget_earlier_plugins() -> set[str]:
    """A notebook or a worker outlives a study, and the next may bring another helper.py."""
    folders = {str(Path(inspect.getfile(m)).parent) for each in _installed.values() for m in each}
    earlier = [
        name
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] in _imported and _lies_in(folders, module)
    ]
    for name in earlier:
        del sys.modules[name]
    _installed.clear()
    _imported.clear()
    return folders


def _lies_in(folders: set[str], module: ModuleType) -> bool:
    """A package without `__init__.py` has folders, but no file."""
    places = [getattr(module, "__file__", None) or "", *getattr(module, "__path__", ())]
    return any(Path(place).is_relative_to(folder) for place in places for folder in folders)


def _code_of(kind: type) -> object:
    """A notebook's class has no file to tell a change by, so its runs are never reused."""
    return source_digest(kind) or uuid.uuid4()
