"""Adds the protos as descriptors, which unlike generated code suit every release of protobuf."""

import subprocess
import sys
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

PROTOS = Path(__file__).resolve().parents[2] / "proto"


class BuildWithDescriptors(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        descriptors = Path(self.build_lib, "assay_client", "descriptors.pb")
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{PROTOS}", "--include_imports"]
        files = ["assay/v1/service.proto", "assay/internal/rpc_status.proto"]
        subprocess.run([*protoc, f"--descriptor_set_out={descriptors}", *files], check=True)


setup(cmdclass={"build_py": BuildWithDescriptors})
