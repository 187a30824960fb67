import gzip
import io
import pickle
import zipfile

import pytest

from tests.support.assay_cli import validate, validate_all
from tests.support.rule_cases import covers, expect_finding, triggers
from tests.validator.models import chain


def zipped():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        writer.writestr("labels.txt", "cat\ndog\n")
    return archive.getvalue()


FOREIGN = {
    "empty": b"",
    "Git LFS pointer": b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n",
    "HTML page": b"\xef\xbb\xbf\n\n<!DOCTYPE html><html>Sign in</html>",
    "zip archive": zipped(),
    "gzip archive": gzip.compress(b"model", mtime=0),
    "pickle": pickle.dumps({"weights": [1.0]}),
    "HDF5": b"\x89HDF\r\n\x1a\n" + bytes(32),
    "safetensors": b"\x10" + bytes(7) + b'{"w":{}}' + b" " * 8,
    ".ort format": b"\x14\0\0\0ORTM" + bytes(32),
}


@pytest.mark.parametrize("name", FOREIGN)
@covers("file/format")
def test_a_foreign_file_is_named(name):
    expect_finding(validate(FOREIGN[name]), "file/format", says=name)


@triggers("tflite/identifier", says="TFL2")
def test_wrong_identifier():
    return chain().build().replace(b"TFL3", b"TFL2", 1)


def test_every_truncation_is_refused():
    content = chain().build()
    # The last bytes may be padding that nothing points at.
    reports = validate_all([content[:size] for size in range(8, len(content) - 4)])
    assert {report["findings"][0]["rule"] for report in reports} == {"tflite/flatbuffer"}


@triggers("tflite/flatbuffer")
def test_root_points_outside_the_file():
    return b"\xff\xff\xff\x0f" + chain().build()[4:]


def test_an_appended_archive_changes_nothing():
    report = validate(chain().build() + zipped())
    assert report["valid"] and not report.get("findings")


@triggers("limit/model-size", says="--max-model-bytes", flags=("--max-model-bytes", 100))
def test_size_limit():
    return chain()
