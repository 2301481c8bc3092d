#!/usr/bin/env python3
"""Publish a release's crates, its npm package or its archives.

Whatever is out already is skipped, so a release that stopped half way can be run again.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NPM_NAME = "sprag-gate"
# The registry takes a few new crates at once, then one in ten minutes, and cargo does not wait.
PAUSE_SECONDS = 610
MOST_TRIES = 3


def succeeds(*command: str) -> bool:
    """Asks from outside the checkout, whose own packages would answer for the registry's."""
    with tempfile.TemporaryDirectory() as folder:
        return subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode == 0


def crates_in_order() -> list[tuple[str, str]]:
    """Each crate's name and version, after those that it depends on."""
    command = ["cargo", "metadata", "--no-deps", "--format-version", "1"]
    packages = json.loads(subprocess.check_output(command, cwd=ROOT))["packages"]
    versions = {it["name"]: it["version"] for it in packages}
    needs = {
        it["name"]: sorted({need["name"] for need in it["dependencies"]} & versions.keys())
        for it in packages
    }
    return [(name, versions[name]) for name in TopologicalSorter(needs).static_order()]


def publish_crate(name: str, pause: float) -> None:
    command = ["cargo", "publish", "--locked", "--package", name]
    for _ in range(MOST_TRIES):
        done = subprocess.run(command, cwd=ROOT, stderr=subprocess.PIPE, text=True, check=False)
        sys.stderr.write(done.stderr)
        if done.returncode == 0:
            return
        if "429 Too Many Requests" not in done.stderr:
            break
        time.sleep(pause)
    sys.exit(f"could not publish {name}")


def publish_crates(pause: float) -> None:
    for name, version in crates_in_order():
        if not succeeds("cargo", "info", f"{name}@{version}"):
            publish_crate(name, pause)


def publish_npm(package: Path) -> None:
    version = package.stem.removeprefix(f"{NPM_NAME}-")
    if not succeeds("npm", "view", f"{NPM_NAME}@{version}", "version"):
        subprocess.run(["npm", "publish", package.resolve()], check=True)


def publish_archives(tag: str, archives: list[Path]) -> None:
    if not succeeds("gh", "release", "view", tag):
        subprocess.run(["gh", "release", "create", tag, "--generate-notes"], check=True)
    subprocess.run(["gh", "release", "upload", tag, "--clobber", *archives], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("crates").add_argument(
        "--pause", type=float, default=PAUSE_SECONDS, help="seconds to wait at a rate limit"
    )
    commands.add_parser("npm").add_argument("package", type=Path)
    archives = commands.add_parser("archives", help="needs GH_REPO")
    archives.add_argument("tag")
    archives.add_argument("archives", nargs="+", type=Path)
    args = parser.parse_args()
    if args.command == "crates":
        publish_crates(args.pause)
    elif args.command == "npm":
        publish_npm(args.package)
    else:
        publish_archives(args.tag, args.archives)


if __name__ == "__main__":
    main()
