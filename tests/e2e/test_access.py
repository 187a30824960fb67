"""Tokens and TLS, on every RPC and route that there is."""

import hashlib
import re
import shutil
import ssl

import grpc
import pytest

from tests.e2e import serving
from tests.e2e.serving import refused
from tests.support.assay_cli import ROOT, assay
from tests.support.certificates import Authority
from tests.support.server import Server, chunks, methods_of, wait_until

SCOPES = {"validate", "infer", "manage"}
TOKENS = {scope: f"secret-for-{scope}-0123456789" for scope in SCOPES}
OPEN = {"ServerLive", "ServerReady"}
# Any of a call's scopes will do. A call that is not here needs "manage".
NEEDS = {
    "Validate": {"validate"},
    "ServerMetadata": SCOPES,
    "Run|ModelInfer|ModelStreamInfer|.*SharedMemory.*": {"infer"},
    "Model(Ready|Metadata|Config|Statistics)|RepositoryIndex|GetModel|List.*": {"infer", "manage"},
}
SERVICES = {"models": "assay.v1.ModelService", "inference": "inference.GRPCInferenceService"}
RPCS = [(stub, method) for stub, service in SERVICES.items() for method in methods_of(service)]
ROUTES = re.findall(
    r'\{"([A-Z]+)",\s*"(v\d[^"]*)",\s*"(\w+)"', (ROOT / "server/http/routes.cc").read_text()
)


def expectations(method):
    """Each token, and how it is refused, or None."""
    scopes = next((v for k, v in NEEDS.items() if re.fullmatch(k, method)), {"manage"})
    wrong = [(token, "UNAUTHENTICATED") for token in (None, "", "wrong-token-0123456789")]
    right = [(TOKENS[s], None if s in scopes else "PERMISSION_DENIED") for s in sorted(SCOPES)]
    return [(token, None if method in OPEN else refusal) for token, refusal in wrong + right]


def token_file(folder, tokens=TOKENS):
    lines = [f"{scope}-user {scope} {token}\n" for scope, token in tokens.items()]
    (folder / "new").write_text("".join(lines))
    return (folder / "new").replace(folder / "tokens")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("access")
    with Server(folder / "store", "--tokens", token_file(folder)) as server:
        yield server
    assert not re.search("secret-for|wrong-token", "".join(server.lines))


@pytest.mark.parametrize(("stub", "method"), RPCS, ids=[method.name for _, method in RPCS])
def test_every_rpc(server, stub, method):
    request = {"options": {"model": {"name": "m"}}} if method.name == "Run" else {}
    for token, refusal in expectations(method.name):
        server.connect(token)
        code = None
        try:
            call = getattr(getattr(server, stub), method.name)
            answer = call(iter([request]) if method.client_streaming else request)
            if method.server_streaming:
                list(answer)
        except grpc.RpcError as error:
            code = error.code().name
        if refusal:
            assert code == refusal, token
        else:
            assert code not in ("UNAUTHENTICATED", "PERMISSION_DENIED", "UNIMPLEMENTED"), token


@pytest.mark.parametrize(("verb", "path", "method"), ROUTES)
def test_every_route(server, verb, path, method):
    assert len(ROUTES) > 20 and method in [method.name for _, method in RPCS]
    statuses = {"UNAUTHENTICATED": 401, "PERMISSION_DENIED": 403}
    for token, refusal in expectations(method):
        headers = {} if token is None else {"Authorization": f"Bearer {token}"}
        response = server.request(verb, f"/{path}", headers=headers)
        assert (
            response.status == statuses[refusal] if refusal else response.status in (200, 400, 404)
        )
        assert b"no such route" not in response.body


def test_who_may_only_infer_cannot_send_a_model_to_run(server):
    server.connect(TOKENS["infer"])
    with refused("PERMISSION_DENIED", "sending a model"):
        list(server.models.Run(iter(chunks(serving.affine()))))


def test_changes_are_logged_with_their_caller(server):
    server.connect(TOKENS["manage"])
    server.upload("logged", serving.affine())
    server.models.DeleteModel({"name": "logged"})
    for event in "model_stored", "model_deleted":
        [line] = wait_until(lambda event=event: server.events(event))
        assert line["caller"] == "manage-user" and "127.0.0.1" in line["peer"]


def test_the_command_line_takes_a_token(server, tmp_path):
    words = "models", "--server", server.grpc
    assert "--token-file" in assay(*words).stderr
    assert assay(*words, env={"ASSAY_TOKEN": TOKENS["infer"]}).returncode == 0
    (tmp_path / "token").write_text(TOKENS["validate"] + "\r\n")
    result = assay(*words, "--token-file", tmp_path / "token")
    assert result.returncode == 2 and "needs the scope" in result.stderr


def test_tokens_reload_and_a_faulty_file_changes_nothing(tmp_path):
    def status(token):
        return server.request("GET", "/v2", headers={"Authorization": f"Bearer {token}"}).status

    new = "another-token-0123456789"
    with Server(tmp_path / "store", "--tokens", token_file(tmp_path)) as server:
        token_file(tmp_path, {"infer": "sha256:" + hashlib.sha256(new.encode()).hexdigest()})
        wait_until(lambda: status(new) == 200)
        assert status(TOKENS["infer"]) == 401
        token_file(tmp_path, {"everything": TOKENS["infer"]})
        [failure] = wait_until(lambda: server.events("access_reload_failed"))
        assert "line 1" in failure["error"] and TOKENS["infer"] not in failure["error"]
        assert status(new) == 200


@pytest.mark.parametrize("flag", ["--grpc", "--http"])
def test_listening_in_the_open_takes_a_flag(tmp_path, flag):
    result = assay("serve", "--store", tmp_path, flag, "0.0.0.0:0", timeout=60)
    assert result.returncode == 2 and "--allow-unauthenticated" in result.stderr


def reaches(server, authority, identity=None):
    """Whether gRPC, HTTP and the command line each get an answer."""
    pair = [identity.key.read_bytes(), identity.cert.read_bytes()] if identity else []
    server.connect(credentials=grpc.ssl_channel_credentials(authority.cert.read_bytes(), *pair))
    context = ssl.create_default_context(cafile=authority.cert)
    flags = ["--tls-ca", authority.cert]
    if identity:
        context.load_cert_chain(identity.cert, identity.key)
        flags += ["--tls-cert", identity.cert, "--tls-key", identity.key]
    try:
        over_http = server.request("GET", "/v2", tls=context).status == 200
    except OSError:
        over_http = False
    over_grpc = server.models.ListModels.future({}).code().name == "OK"
    return {over_grpc, over_http, assay("models", "--server", server.grpc, *flags).returncode == 0}


def test_tls_and_a_new_certificate_without_a_restart(tmp_path):
    old, new = Authority(tmp_path, "old"), Authority(tmp_path, "new")
    own = old.issue("server")
    with Server(tmp_path / "store", "--tls-cert", own.cert, "--tls-key", own.key) as server:
        assert (reaches(server, old), reaches(server, new)) == ({True}, {False})
        assert "https://" in server.get("/v2")[1]
        assert server.get("/v2/health/ready", server.metrics)[0] == 200

        renewed = new.issue("renewed")
        shutil.copy(renewed.cert, own.cert)
        wait_until(lambda: server.events("access_reload_failed"))
        assert reaches(server, old) == {True}
        shutil.copy(renewed.key, own.key)
        wait_until(lambda: server.events("access_reloaded"))
        assert (reaches(server, old), reaches(server, new)) == ({False}, {True})
    assert "PRIVATE KEY" not in "".join(server.lines)


def test_mutual_tls(tmp_path):
    ours, theirs = Authority(tmp_path, "ours"), Authority(tmp_path, "theirs")
    own = ours.issue("server")
    flags = "--tls-cert", own.cert, "--tls-key", own.key, "--tls-client-ca", ours.cert
    with Server(tmp_path / "store", *flags) as server:
        assert reaches(server, ours) == reaches(server, ours, theirs.issue("stranger")) == {False}
        assert reaches(server, ours, ours.issue("registry")) == {True}
        server.upload("affine", serving.affine())
        assert wait_until(lambda: server.events("model_stored"))[0]["caller"] == "CN=registry"
