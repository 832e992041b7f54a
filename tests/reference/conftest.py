"""Puts tools/ on the path, and skips the checks on other people's scripts and data when those are absent."""

import sys
from pathlib import Path

import pytest

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).resolve().parents[2] / "tools"))


@pytest.fixture
def reference():
    """The folder that REFERENCE names. Once it is named, a file that it lacks is a failure."""
    from harness import REFERENCE

    if REFERENCE is None:
        pytest.skip("it needs other people's scripts and data: set REFERENCE to their folder")
    return REFERENCE
