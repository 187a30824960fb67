"""Containers' own arguments and environment: not as root, on a read-only root, with no network."""

import json
import os
import subprocess
from pathlib import Path

from tests.deploy.chart import SECURED, manifest, one, render
from tests.e2e import serving
from tests.support.assay_cli import ASSAY, ROOT
from tests.support.certificates import Authority
from tests.support.needs import require, tool
from tests.support.server import PATIENCE

USER = "65532"


def run_container(container, files, request, tmp_path):
    """The answer to `request`, as kubelet.py takes it. `files` are contents by mounted path."""
    words = [
        "bwrap",
        "--die-with-parent",
        "--unshare-net",
        "--unshare-pid",
        "--proc",
        "/proc",
        "--dev",
        "/dev",
    ]
    for folder in filter(os.path.exists, ("/usr", "/lib", "/lib64", "/etc", "/sys")):
        words += ["--ro-bind", folder, folder]
    words += [
        "--ro-bind",
        ASSAY,
        "/assay",
        "--ro-bind",
        Path(__file__).with_name("kubelet.py"),
        "/kubelet.py",
    ]
    for index, (path, content) in enumerate(files.items()):
        (tmp_path / str(index)).write_bytes(content)
        for parent in reversed(Path(path).parents[:-1]):
            words += ["--dir", parent]
        words += ["--ro-bind", tmp_path / str(index), path]
    for mount in container["volumeMounts"]:
        if not mount.get("readOnly"):
            words += [
                "--dir",
                Path(mount["mountPath"]).parent,
                "--perms",
                "777",
                "--tmpfs",
                mount["mountPath"],
            ]
    words += ["--remount-ro", "/", "--chdir", "/"]
    if os.getuid() == 0:
        words += [
            "/usr/bin/setpriv",
            f"--reuid={USER}",
            f"--regid={USER}",
            "--clear-groups",
            "--no-new-privs",
        ]
    require(subprocess.run([*words, "/usr/bin/true"]).returncode == 0, "way to make namespaces")
    task = json.dumps([container, "/assay", request])
    result = subprocess.run(
        [*words, "/usr/bin/python3", "/kubelet.py", task],
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_the_charts_container(tmp_path):
    manifests, authority = render(SECURED), Authority(tmp_path)
    own = authority.issue("server")
    [container] = one(manifests, "Deployment")["spec"]["template"]["spec"]["containers"]
    at = {mount["name"]: mount["mountPath"] for mount in container["volumeMounts"]}
    files = {
        f"{at['tokens']}/tokens": b"user manage a-token-0123456789",
        f"{at['policy']}/policy.yaml": one(manifests, "ConfigMap")["data"]["policy.yaml"].encode(),
        f"{at['tls']}/tls.crt": own.cert.read_bytes(),
        f"{at['tls']}/tls.key": own.key.read_bytes(),
        f"{at['tls']}/ca.crt": authority.cert.read_bytes(),
    }
    answer = run_container(
        container, files, [8000, "/v1/models/m", serving.rows().hex(), at["tls"]], tmp_path
    )
    assert "model" in answer and answer["report"]["policy"]["met"], answer


def test_kserves_container(tmp_path):
    [container] = manifest("kserve-runtime.yaml")["spec"]["containers"]
    container["args"] = [word.replace("{{.Name}}", "service") for word in container["args"]]
    body = json.dumps(
        {"inputs": [{"name": "x", "datatype": "FP32", "shape": [1, 3], "data": [1, 2, 3]}]}
    )
    files = {"/mnt/models/model.tflite": serving.affine().build()}
    answer = run_container(
        container, files, [8080, "/v2/models/service/infer", body.encode().hex(), ""], tmp_path
    )
    assert answer["outputs"][0]["data"] == [2, 3, 4]


def test_the_compose_file_is_valid():
    command = [
        tool("docker-compose"),
        "--file",
        ROOT / "deploy/compose/compose.yaml",
        "config",
        "--format=json",
    ]
    services = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)[
        "services"
    ]
    assert all(Path(volume["source"]).is_file() for volume in services["prometheus"]["volumes"])
    assert {port["host_ip"] for service in services.values() for port in service["ports"]} == {
        "127.0.0.1"
    }
