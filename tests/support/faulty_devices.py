"""Two PoCL devices that misbehave on demand, through tests/e2e/opencl_faults.cc."""

import json

from tests.support.assay_cli import ASSAY, assay
from tests.support.needs import require


class FaultyDevices:
    def __init__(self, folder):
        self.folder = folder / "faults"
        self.folder.mkdir()
        shim = ASSAY.parent / "libopencl_faults.so"
        assert shim.exists(), f"{shim} is not built"
        self.env = {
            "OCL_ICD_VENDORS": "pocl.icd",
            "POCL_DEVICES": "basic basic",
            "LD_PRELOAD": str(shim),
            "OPENCL_FAULTS": str(self.folder),
        }
        require(len(self.listed()) == 3, "PoCL")

    def set(self, index, fault):
        """An empty `fault` mends the device."""
        (self.folder / str(index)).write_text(fault)

    def assay(self, *words):
        return assay(*words, opencl=True, env=self.env)

    def listed(self, *flags):
        lines = self.assay("devices", "--format", "json", *flags).stdout.splitlines()
        return {device["id"]: device for device in map(json.loads, lines)}
