"""Skips a test for what a machine may lack, except where CI says that it must be there."""

import functools
import os

import pytest

from tests.support.assay_cli import assay


def require(present, what):
    if not present:
        give_up = pytest.fail if os.environ.get("ASSAY_REQUIRE_CORPUS") else pytest.skip
        give_up(f"there is no {what}")


@functools.cache
def _has_opencl():
    return "opencl:" in assay("devices", opencl=True).stdout


def require_opencl():
    require(_has_opencl(), "OpenCL device")
