"""Skips a test for what a machine may lack, except where CI says that it must be there."""

import functools
import os
import shutil

import pytest

from tests.support.assay_cli import ROOT, assay


def require(present, what):
    if not present:
        give_up = pytest.fail if os.environ.get("ASSAY_REQUIRE_CORPUS") else pytest.skip
        give_up(f"there is no {what}")


def tool(name):
    """The path of a program, which scripts/install may have put in build/tools."""
    path = shutil.which(name, path=ROOT / "build/tools/bin") or shutil.which(name)
    require(path, f"{name}; scripts/install test installs it, given micromamba")
    return path


@functools.cache
def _has_opencl():
    return "opencl:" in assay("devices", opencl=True).stdout


def require_opencl():
    require(_has_opencl(), "OpenCL device")
