"""The Python package, installed as users install it."""

import importlib
import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest

from tests.e2e import serving
from tests.e2e.serving import X
from tests.support.assay_cli import ROOT
from tests.support.certificates import Authority
from tests.support.onnx_builder import single_node
from tests.support.server import Server

TOKEN = "a-token-0123456789"


def run(*words, **how):
    return subprocess.run(list(map(str, words)), check=True, **how)


def pip(*words):
    run(sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", *words, "--no-deps")


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    root = tmp_path_factory.mktemp("checkout")
    for folder in "client/python", "proto":
        shutil.copytree(ROOT / folder, root / folder, ignore=shutil.ignore_patterns("build"))
    return root


@pytest.fixture(scope="module")
def package(checkout, tmp_path_factory):
    """From a wheel."""
    folder = tmp_path_factory.mktemp("package")
    pip("wheel", checkout / "client/python", "--wheel-dir", folder)
    pip("install", *folder.glob("*.whl"), "--target", folder / "site")
    assert (folder / "site/assay_client/py.typed").exists()
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder / "site")
        yield importlib.import_module("assay_client")


@pytest.fixture(scope="module")
def secured(package, tmp_path_factory):
    """A server's address, and what it takes to reach it."""
    folder = tmp_path_factory.mktemp("server")
    authority = Authority(folder)
    own, user = authority.issue("server"), authority.issue("user")
    (folder / "tokens").write_text(f"user validate,infer,manage {TOKEN}")
    flags = "--tls-cert", own.cert, "--tls-key", own.key, "--tls-client-ca", authority.cert
    with Server(folder / "store", *flags, "--tokens", folder / "tokens") as server:
        yield server.grpc, package.Tls(authority.cert, user.cert, user.key)


@pytest.fixture
def client(package, secured):
    with package.Client(secured[0], tls=secured[1], token=TOKEN) as client:
        yield client


def test_validate(package, client):
    report = client.validate(serving.affine().build(), trial=True)
    assert report.accepted and report.inputs == (package.TensorInfo("x", "float32", (-1, 3)),)
    assert report.details["trials"]
    off_target = client.validate(serving.rows(), targets=["onnx:7"])
    assert off_target.valid and not off_target.accepted
    [finding] = client.validate(serving.mismatched().build()).findings
    assert (finding.severity, finding.location["operatorType"]) == ("ERROR", "ADD")


def test_push_and_infer(client):
    assert [client.push("affine", serving.affine(n).build()).version for n in (1.0, 2.0)] == [1, 2]
    assert client.infer("affine", X, version=1)["sum"].tolist() == (X + 1).tolist()
    large = np.arange(900_000, dtype=">f4").reshape(3, -1).T
    outputs = client.infer("affine", {"x": large})
    assert list(outputs) == ["sum", "product"] and (outputs["product"] == 2 * large).all()
    assert list(client.infer("affine", {"value": X}, signature="double")) == ["twice"]


def test_strings(client):
    texts = np.array([["é", ""], ["a\0b", "c"]], object)
    client.push("same", single_node("Identity", texts)[0].SerializeToString())
    [echo] = client.infer("same", [texts]).values()
    assert echo.tolist() == [["é".encode(), b""], [b"a\0b", b"c"]]


def test_weight_files(client, tmp_path):
    path = tmp_path / "m.onnx"
    onnx.save(serving.weighted(400_000), path, save_as_external_data=True, location="w")
    assert not client.validate(path).valid
    assert client.push("split", path, weights=["w"]).report.valid
    with pytest.raises(FileNotFoundError):
        client.validate(path, weights=["absent"])


def test_refusals(package, secured, client):
    with pytest.raises(package.AssayError, match="invalid") as refusal:
        client.push("bad", serving.mismatched(150).build())
    assert len(refusal.value.report.findings) == 150
    with pytest.raises(package.AssayError) as refusal:
        package.Client(secured[0], tls=secured[1]).infer("affine", X)
    assert refusal.value.code == "UNAUTHENTICATED"


def test_from_a_git_url(checkout, tmp_path):
    git = ["git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in ["init", "-q"], ["add", "proto", "client/python/*.*"], ["commit", "-qm", "test"]:
        run(*git, *words)
    pip("install", f"git+file://{checkout}#subdirectory=client/python", "--target", tmp_path)
    with Server(tmp_path / "store") as server:
        check = (
            f"import assay_client as a; assert not a.Client('{server.grpc}').validate(b'').valid"
        )
        run(sys.executable, "-c", check, cwd=tmp_path)
