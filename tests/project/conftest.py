import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def project(tmp_path):
    """A copy of the project, in a path with a space."""
    folder = tmp_path / "my project"
    shutil.copytree(ROOT / "scripts", folder / "scripts")
    shutil.copy(ROOT / "project.yml", folder)
    return folder


@pytest.fixture
def run_script(project):
    def run(name, *args):
        command = [sys.executable, f"scripts/{name}.py", *map(str, args)]
        return subprocess.run(command, cwd=project, capture_output=True, text=True)

    return run
