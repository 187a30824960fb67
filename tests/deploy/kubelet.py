"""Runs inside a pod's namespaces: starts its container, probes it, uses it and stops it."""

import http.client
import json
import ssl
import subprocess
import sys
import time

container, command, (port, path, body, tls_folder) = json.loads(sys.argv[1])
ports = {p["name"]: p["containerPort"] for p in container.get("ports", [])}
probes = {name: probe["httpGet"] for name, probe in container.items() if name.endswith("Probe")}


def passes(probe):
    connection = http.client.HTTPConnection("127.0.0.1", ports.get(probe["port"], probe["port"]))
    try:
        connection.request("GET", probe["path"])
        return connection.getresponse().status == 200
    except OSError:
        return False


def wait_for(condition):
    while not condition():
        assert server.poll() is None, "the server has ended"
        time.sleep(0.02)


env = {variable["name"]: variable["value"] for variable in container.get("env", [])}
server = subprocess.Popen([command, *container["args"]], env=env)
wait_for(lambda: all(map(passes, probes.values())))

connection = http.client.HTTPConnection("127.0.0.1", port)
if tls_folder:
    context = ssl.create_default_context(cafile=f"{tls_folder}/ca.crt")
    context.load_cert_chain(f"{tls_folder}/tls.crt", f"{tls_folder}/tls.key")
    connection = http.client.HTTPSConnection("127.0.0.1", port, context=context)
connection.request(
    "POST", path, bytes.fromhex(body), {"Authorization": "Bearer a-token-0123456789"}
)
print(connection.getresponse().read().decode())

server.terminate()
wait_for(lambda: not passes(probes["readinessProbe"]))
assert "livenessProbe" not in probes or passes(probes["livenessProbe"])
sys.exit(server.wait())
