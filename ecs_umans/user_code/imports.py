"""Find the files of their own that a user's file imports, without running it."""

from importlib.machinery import PathFinder
from modulefinder import Module, ModuleFinder
from pathlib import Path
from typing import Any


def with_its_imports(file: Path) -> list[Path]:
    """The file, and those in or below its folder that it imports, directly or not."""
    finder = _Finder([str(file.parent)], excludes=["ecs_umans"])  # the file may be in a clone
    finder.run_script(str(file))
    found = (getattr(module, "__file__", None) for module in finder.modules.values())
    return sorted(map(Path, filter(None, found)))


class _Finder(ModuleFinder):
    """Python imports from a folder without `__init__.py`, but its own finder fails on one."""

    def import_module(self, partname: str, fqname: str, parent: Any) -> Module | None:
        folders = (parent.__path__ or []) if parent else self.path
        spec = None if fqname in self.excludes else PathFinder.find_spec(partname, folders)
        if spec is None or spec.loader is not None:
            return super().import_module(partname, fqname, parent)
        package: Any = self.add_module(fqname)
        package.__path__ = [str(Path(folder, partname)) for folder in folders]
        return self.modules[fqname]
