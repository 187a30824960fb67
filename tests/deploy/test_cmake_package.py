"""An outside CMake project against the installed client library."""

import subprocess

from tests.client.models import STRIPES
from tests.support.assay_cli import ASSAY
from tests.support.server import Server

PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(outside C CXX)
find_package(Assay 0.1 REQUIRED)
add_executable(outside main.cc)
target_link_libraries(outside PRIVATE Assay::client)
"""
PROGRAM = """
#include <assay/client.h>
#include <fstream>
#include <iostream>

int main(int, char** argv) {
  std::ifstream file(argv[2], std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  const assay::client::File files[] = {{"model", bytes}};
  std::cout << assay::client::Client(argv[1]).Validate(files).value().inputs(0).name();
}
"""


def test_links_and_validates(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    (tmp_path / "main.cc").write_text(PROGRAM)
    for words in [
        ["--install", ASSAY.parents[1], "--prefix", tmp_path / "prefix"],
        [
            "-S",
            tmp_path,
            "-B",
            tmp_path / "build",
            "-G",
            "Ninja",
            f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix",
        ],
        ["--build", tmp_path / "build"],
    ]:
        subprocess.run(["cmake", *words], check=True)
    with Server(tmp_path / "store") as server:
        assert (
            subprocess.check_output([tmp_path / "build/outside", server.grpc, STRIPES]) == b"image"
        )
