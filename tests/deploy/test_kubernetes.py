"""The manifests, against a real API server with etcd. No kubelet runs."""

import json
import subprocess

import pytest

from tests.deploy.chart import EVERYTHING, SECURED, helm, manifest, one, render
from tests.support.certificates import Authority
from tests.support.needs import tool
from tests.support.processes import fetch, free_ports, running


def loose_definition(group, version, kind):
    """Stands in for an operator's own, and so checks no field."""
    plural, schema = (
        kind.lower() + "s",
        {"type": "object", "x-kubernetes-preserve-unknown-fields": True},
    )
    versions = [
        {"name": version, "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    ]
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": versions,
        },
    }


@pytest.fixture(scope="module")
def apply(tmp_path_factory):
    """Applies manifests in a namespace that holds pods to the "restricted" standard."""
    folder, (client, peer, secure) = tmp_path_factory.mktemp("cluster"), free_ports(3)
    authority, etcd_url = Authority(folder), f"http://127.0.0.1:{client}"
    own = authority.issue("apiserver")
    (folder / "users").write_text("test-token,test,1,system:masters")
    etcd = [
        tool("etcd"),
        f"--data-dir={folder}/etcd",
        f"--listen-peer-urls=http://127.0.0.1:{peer}",
    ]
    etcd += [f"--listen-client-urls={etcd_url}", f"--advertise-client-urls={etcd_url}"]
    server = [
        tool("kube-apiserver"),
        f"--etcd-servers={etcd_url}",
        "--bind-address=127.0.0.1",
        f"--secure-port={secure}",
    ]
    server += [
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.0.0.0/24",
    ]
    server += [
        f"--tls-cert-file={own.cert}",
        f"--tls-private-key-file={own.key}",
        f"--token-auth-file={folder}/users",
    ]
    server += [
        f"--service-account-key-file={own.cert}",
        f"--service-account-signing-key-file={own.key}",
    ]
    server += ["--service-account-issuer=test", "--disable-admission-plugins=ServiceAccount"]
    flags = [
        f"--server=https://127.0.0.1:{secure}",
        f"--certificate-authority={authority.cert}",
        "--token=test-token",
    ]
    flags += [
        "--kubeconfig=/dev/null",
        f"--cache-dir={folder}/cache",
        "--namespace=assay",
        "--warnings-as-errors",
    ]

    def kubectl(*words, items=()):
        listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": items})
        return subprocess.run(
            [tool("kubectl"), *flags, *words], input=listed, capture_output=True, text=True
        )

    def apply(*items):
        return kubectl("apply", "--validate=strict", "--filename=-", items=items)

    with (
        running(etcd, folder / "etcd.log", lambda: fetch(f"{etcd_url}/health")),
        running(
            server, folder / "server.log", lambda: kubectl("get", "--raw=/readyz").returncode == 0
        ),
    ):
        labels = {
            f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")
        }
        made = apply(
            {
                "apiVersion": "v1",
                "kind": "Namespace",
                "metadata": {"name": "assay", "labels": labels},
            },
            loose_definition("monitoring.coreos.com", "v1", "ServiceMonitor"),
            loose_definition("monitoring.coreos.com", "v1", "PrometheusRule"),
            loose_definition("serving.kserve.io", "v1alpha1", "ServingRuntime"),
        )
        assert made.returncode == 0, made.stderr
        assert kubectl("wait", "--for=condition=Established", "crd", "--all").returncode == 0
        yield apply


@pytest.mark.parametrize(
    "values",
    [
        {"auth": {"allowUnauthenticated": True}, "store": {"existingClaim": "c"}},
        SECURED,
        EVERYTHING,
    ],
    ids=["claim", "secured", "everything"],
)
def test_the_chart_is_accepted(apply, values):
    assert helm(values, "lint", "--strict").returncode == 0
    manifests = render(values)
    one(manifests, "Deployment")["metadata"]["name"] += str(len(manifests))
    result = apply(*manifests)
    assert result.returncode == 0, result.stderr


def test_the_api_server_does_refuse_a_fault(apply):
    deployment = one(render(SECURED), "Deployment")
    deployment["spec"]["template"]["spec"]["containers"][0]["securityContext"] = {}
    assert "PodSecurity" in apply(deployment).stderr


def test_the_job_and_the_runtime_are_accepted(apply):
    runtime = manifest("kserve-runtime.yaml")
    its_pod = {key: runtime["spec"][key] for key in ("containers", "volumes")}
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "runtime"}, "spec": its_pod}
    result = apply(manifest("batch-job.yaml"), runtime, pod)
    assert result.returncode == 0, result.stderr


def test_values_reach_their_places():
    manifests = render(EVERYTHING)
    [container] = one(manifests, "Deployment")["spec"]["template"]["spec"]["containers"]
    assert container["resources"]["limits"] == {"memory": "8Gi", "nvidia.com/gpu": 1}
    assert "--max-operators=2000000" in container["args"]
    assert [p["port"] for p in one(manifests, "NetworkPolicy")["spec"]["egress"][0]["ports"]] == [
        53,
        53,
        443,
        8333,
    ]


@pytest.mark.parametrize(
    ("values", "cause"),
    [({}, "auth.allowUnauthenticated"), (SECURED | {"replicas": 2}, "store.s3.url")],
)
def test_unsafe_values_are_refused(values, cause):
    assert cause in helm(values, "template", "test").stderr
