"""Follows deploy/Dockerfile in debootstrap roots, for where no container engine runs.

Needs root. The final root, which holds the .deb and nothing of the build, then has to serve a model
through the image's entry point, as its user and read-only.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# What a container engine provides, or lets this machine reach its packages.
FROM_HOST = ["/etc/resolv.conf", "/etc/hosts", "/etc/apt/apt.conf.d"]
TOKEN = "image-check-0123456789"
USE = """
"$@" & server=$!
until assay models >/dev/null 2>&1; do kill -0 $server; sleep 0.1; done
assay push /mnt/model --name m
assay run m --server 127.0.0.1:8001 --output-dir /tmp/out --input /mnt/input_*.npy
assay run /mnt/model --output-dir /tmp/local --input /mnt/input_*.npy
diff -r /tmp/out /tmp/local
kill $server
wait $server
"""


@dataclass
class Stage:
    root: Path
    folder: str = "/"
    user: str = "0:0"
    env: dict[str, str] = field(default_factory=lambda: {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"})
    commands: dict[str, list[str]] = field(default_factory=dict)

    def run(self, script: str, *words: str, mounts: list[object]) -> None:
        user, group = self.user.split(":")
        command = ["bwrap", "--die-with-parent", "--bind", self.root, "/", "--unshare-pid"]
        command += ["--proc", "/proc", "--dev", "/dev", *mounts, "--chdir", self.folder]
        command += ["setpriv", f"--reuid={user}", f"--regid={group}", "--clear-groups"]
        subprocess.run(
            [*map(str, command), "sh", "-ec", script, "sh", *words], env=self.env, check=True
        )

    def copy(self, root: Path) -> "Stage":
        subprocess.run(["cp", "-a", self.root, root], check=True)
        return replace(self, root=root, env=dict(self.env), commands=dict(self.commands))


def copy_files(stage: Stage, stages: dict[str, Stage], words: list[str]) -> None:
    target = stage.root / os.path.join(stage.folder, words[-1]).lstrip("/")
    if words[0].startswith("--from="):
        for path in stages[words[0].removeprefix("--from=")].root.glob(words[1].lstrip("/")):
            shutil.copy(path, target)
        return
    ignored = [ROOT / line for line in (ROOT / ".dockerignore").read_text().split()]

    def ignore(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if Path(folder, name) in ignored]

    shutil.copytree(ROOT / words[0], target, ignore=ignore, dirs_exist_ok=True)


def build(scratch: Path, debian: Stage, mounts: list[object]) -> dict[str, Stage]:
    stages = {"debian:12-slim": debian}
    text = (ROOT / "deploy/Dockerfile").read_text().replace("\\\n", "")
    stage = debian
    for instruction, rest in re.findall(r"^([A-Z]+) (.*)", text, re.MULTILINE):
        print(instruction, rest, flush=True)
        words = rest.split()
        match instruction:
            case "FROM":
                stage = stages[words[2]] = stages[words[0]].copy(scratch / words[2])
            case "WORKDIR":
                stage.folder = rest
            case "COPY":
                copy_files(stage, stages, words)
            case "RUN":
                stage.run(rest, mounts=mounts)
            case "ENV":
                stage.env.update([rest.split("=", 1)])
            case "USER":
                stage.user = rest
            case "ENTRYPOINT" | "CMD":
                stage.commands[instruction] = json.loads(rest)
            case _ if instruction != "EXPOSE":
                sys.exit(f"{instruction} is not understood")
    return stages


def serve(stage: Stage, model: Path, scratch: Path) -> None:
    (scratch / "tokens").write_text(f"check infer,manage {TOKEN}")
    mounts: list[object] = [
        "--unshare-net",
        "--setenv",
        "ASSAY_TOKEN",
        TOKEN,
        "--dir",
        "/run/secrets",
    ]
    mounts += [
        "--ro-bind",
        scratch / "tokens",
        "/run/secrets/tokens",
        "--ro-bind",
        model,
        "/mnt/model",
    ]
    for path in model.parent.glob("input_*.npy"):
        mounts += ["--ro-bind", path, f"/mnt/{path.name}"]
    store = stage.root / "var/lib/assay"
    mounts += [
        "--perms",
        "1777",
        "--tmpfs",
        "/tmp",
        "--bind",
        store,
        "/var/lib/assay",
        "--remount-ro",
        "/",
    ]
    stage.run(USE, *stage.commands["ENTRYPOINT"], *stage.commands["CMD"], mounts=mounts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a model, beside input_0.npy and so on")
    parser.add_argument("--mirror", nargs="?", help="of Debian; by default, debootstrap's")
    flags = parser.parse_args()
    mounts: list[object] = [word for path in FROM_HOST for word in ("--ro-bind", path, path)]
    # Only to save time: the same compiler finds what this machine has built.
    cache = subprocess.check_output(["ccache", "--get-config", "cache_dir"], text=True).strip()
    mounts += ["--bind", cache, "/var/cache/ccache", "--setenv", "CCACHE_DIR", "/var/cache/ccache"]
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder:
        debian = Stage(Path(folder, "debian"))
        command = ["debootstrap", "--variant=minbase", "bookworm", str(debian.root), flags.mirror]
        subprocess.run([word for word in command if word], check=True, stdout=subprocess.DEVNULL)
        stages = build(Path(folder), debian, mounts)
        for name in "cpu", "gpu":
            serve(stages[name], flags.model.resolve(), Path(folder))
            print(f"the image {name} serves")


if __name__ == "__main__":
    main()
