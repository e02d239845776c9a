import shutil
import subprocess
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[3]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test runs in a scratch folder with the samples."""
    shutil.copytree(REPOSITORY / "samples", tmp_path / "samples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "user-state"))
    return tmp_path


@pytest.fixture
def cli():
    """Runs the command that `cargo test` or `cargo build` has built."""

    def run(*arguments):
        command = [REPOSITORY / "target/debug/wayseal", *arguments]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        assert result.returncode in (0, 1), result.stderr
        return result.stdout

    return run


@pytest.fixture
def python_page():
    return (REPOSITORY / "docs/python.md").read_text()
