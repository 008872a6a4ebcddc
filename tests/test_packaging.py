"""The wheel, built from a checkout in which the links in ecs_umans/ did not survive."""

import shutil
import subprocess
import sys
import zipfile

from support import ROOT

BESIDE_THE_PACKAGE = ["components", "scenarios", "systems"]


def test_the_wheel_holds_every_source_file_and_nothing_at_the_top_level(tmp_path):
    expected = set()
    for folder in ["ecs_umans", *BESIDE_THE_PACKAGE]:
        ignore = shutil.ignore_patterns("__pycache__", *BESIDE_THE_PACKAGE)
        copy = shutil.copytree(ROOT / folder, tmp_path / folder, ignore=ignore)
        prefix = "" if folder == "ecs_umans" else "ecs_umans/"
        files = (file for file in copy.rglob("*") if file.is_file())
        expected |= {prefix + file.relative_to(tmp_path).as_posix() for file in files}
    for file in "pyproject.toml", "README.md":
        shutil.copy(ROOT / file, tmp_path)

    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    with zipfile.ZipFile(next((tmp_path / "dist").glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
