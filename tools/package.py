#!/usr/bin/env python3
"""Build sprag's packages and try them.

`try` builds each package from the last commit, installs it outside the checkout, and sees the
installed sprag refuse a commit with a tangled function. It needs cargo, maturin and npm.
`npm` makes the npm package from wheels, one for each platform.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# A word of a wheel's platform tag, and Node's name for it.
SYSTEMS = {"linux": "linux", "macosx": "darwin", "-win_": "win32"}
PROCESSORS = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64", "arm64": "arm64"}


def run(*command: str | Path, cwd: Path) -> None:
    subprocess.run(command, cwd=cwd, check=True)


def node_platform(wheel: Path) -> str:
    system = next(name for tag, name in SYSTEMS.items() if tag in wheel.name)
    processor = next(name for tag, name in PROCESSORS.items() if tag in wheel.name)
    return f"{system}-{processor}"


def unpack_binary(wheel: Path, folder: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        member = next(name for name in archive.namelist() if ".data/scripts/" in name)
        binary = folder / Path(member).name
        folder.mkdir(parents=True)
        binary.write_bytes(archive.read(member))
        binary.chmod(0o755)


def pack_npm(wheels: list[Path], out: Path, repository: str | None = None) -> Path:
    cargo = tomllib.loads((ROOT / "Cargo.toml").read_text())
    version = cargo["workspace"]["package"]["version"]
    with tempfile.TemporaryDirectory() as scratch:
        package = Path(shutil.copytree(ROOT / "packaging/npm", Path(scratch, "npm")))
        for name in ("README.md", "LICENSE"):
            shutil.copy(ROOT / name, package)
        for wheel in wheels:
            unpack_binary(wheel, package / "binaries" / node_platform(wheel))
        manifest = json.loads((package / "package.json").read_text())
        manifest["version"] = version
        if repository:
            manifest["repository"] = {"type": "git", "url": f"git+{repository}.git"}
        (package / "package.json").write_text(json.dumps(manifest, indent=2))
        out.mkdir(parents=True, exist_ok=True)
        run("npm", "pack", "--silent", "--pack-destination", out.resolve(), cwd=package)
    return out / f"sprag-gate-{version}.tgz"


class Installer:
    """Each route installs sprag below `prefix`, from a clone of the last commit."""

    def __init__(self, scratch: Path, debug: bool) -> None:
        self.scratch = scratch
        self.source = scratch / "source"
        self.profile = ["--profile", "dev" if debug else "release"]
        run("git", "clone", "-q", ROOT, self.source, cwd=scratch)

    def cargo_install(self, prefix: Path, *source: str | Path) -> None:
        command = ["cargo", "install", "-q", *self.profile]
        run(*command, "--root", prefix, *source, cwd=self.scratch)

    def git(self, prefix: Path) -> None:
        self.cargo_install(prefix, "--locked", "--git", self.source.as_uri(), "sprag")

    def crates(self, prefix: Path) -> None:
        """Builds from the .crate files alone, which stand in for a registry."""
        built, unpacked = self.scratch / "packaged", self.scratch / "unpacked"
        command = ["cargo", "package", "-q", "--workspace", "--no-verify"]
        run(*command, "--target-dir", built, cwd=self.source)
        for crate in built.glob("package/*.crate"):
            with tarfile.open(crate) as archive:
                archive.extractall(unpacked, filter="data")
        crates = {path.name.rsplit("-", 1)[0]: path for path in unpacked.iterdir()}
        binary = crates.pop("sprag")
        patches = [
            f"--config=patch.crates-io.{name}.path={json.dumps(str(path))}"
            for name, path in crates.items()
        ]
        self.cargo_install(prefix, "--path", binary, *patches)

    def build_wheel(self) -> Path:
        wheels = self.scratch / "wheels"
        if not wheels.exists():
            run("maturin", "build", *self.profile, "--out", wheels, cwd=self.source)
        return next(wheels.glob("*.whl"))

    def wheel(self, prefix: Path) -> None:
        run(sys.executable, "-m", "venv", prefix, cwd=self.scratch)
        pip = prefix / "bin/pip"
        run(pip, "install", "-q", "--no-index", self.build_wheel(), cwd=self.scratch)

    def npm(self, prefix: Path) -> None:
        package = pack_npm([self.build_wheel()], self.scratch)
        command = ["npm", "install", "--global", "--offline", "--no-audit"]
        run(*command, "--prefix", prefix, package, cwd=self.scratch)


ROUTES: dict[str, Callable[[Installer, Path], None]] = {
    "git": Installer.git,
    "crates": Installer.crates,
    "wheel": Installer.wheel,
    "npm": Installer.npm,
}


def require_gate(prefix: Path, home: Path) -> None:
    """Adopts sprag in a new repository, with only the installed binary to run it."""
    repository = home / "repository"
    repository.mkdir(parents=True)
    (home / ".gitconfig").write_text("[user]\nname = Trial\nemail = t@example.com\n")
    path = f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"
    env = {"PATH": path, "HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1"}

    def expect(line: str, code: int, text: str) -> None:
        done = subprocess.run(
            line,
            check=False,
            shell=True,
            cwd=repository,
            env=env,
            capture_output=True,
            text=True,
        )
        said = done.stdout + done.stderr
        if done.returncode != code or text not in said:
            sys.exit(f"`{line}` exited with {done.returncode}:\n{said}")

    expect("command -v sprag", 0, str(prefix))
    expect("git init -q && sprag init --yes", 0, ".sprag.toml")
    expect("git add -A && git commit -m adopt && sprag doctor", 0, "ok")
    branches = "".join(f"    if n == {i}:\n        return {i}\n" for i in range(30))
    (repository / "tangled.py").write_text(f"def tangled(n):\n{branches}")
    expect("git add -A && git commit -m tangle", 1, "complexity")


def try_routes(routes: list[str], debug: bool) -> None:
    with tempfile.TemporaryDirectory(prefix="sprag-packages-") as folder:
        scratch = Path(folder).resolve()
        os.environ.setdefault("CARGO_TARGET_DIR", str(scratch / "target"))
        installer = Installer(scratch, debug)
        for route in routes:
            prefix = scratch / f"{route}-prefix"
            ROUTES[route](installer, prefix)
            require_gate(prefix, scratch / f"{route}-home")
            print(f"{route}: installed, and refused a tangled function", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    trial = commands.add_parser("try")
    trial.add_argument("--route", action="append", choices=ROUTES, help="default: all")
    trial.add_argument("--debug", action="store_true", help="build unoptimised")
    npm = commands.add_parser("npm")
    npm.add_argument("wheels", nargs="+", type=Path)
    npm.add_argument("--out", type=Path, default=Path("dist"))
    npm.add_argument("--repository", metavar="URL", help="where the package says it comes from")
    args = parser.parse_args()
    if args.command == "npm":
        print(pack_npm(args.wheels, args.out, args.repository))
    else:
        try_routes(args.route or list(ROUTES), args.debug)


if __name__ == "__main__":
    main()
