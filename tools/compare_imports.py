#!/usr/bin/env python3
"""Compare sprag's import edges with grimp's or the TypeScript compiler's.

usage: compare_imports.py [--sprag BIN] (--package NAME | --node-modules DIR) [--condition C] FOLDER

--package names a Python package in FOLDER, and needs grimp in this interpreter.
--node-modules names a node_modules with typescript. The compiler finds workspace packages
through the links that their package manager makes, so install FOLDER's dependencies first.
--condition names the condition in their `exports` that leads to sources instead of a build.
Only the files that the peer knows are compared. Exits with 1 below 99.5% either way.
"""

import argparse
import json
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

# For each file, the files that it imports.
Imports = dict[str, set[str]]

LEAST_SHARE = 0.995

# Prints each file that a tsconfig lists, with what the compiler resolves its imports to.
TYPESCRIPT = """
const ts = require("typescript");
const { relative, resolve } = require("path");
const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
const pending = JSON.parse(require("fs").readFileSync(0, "utf8")).map((path) => resolve(path));
for (const config of pending) {
  const project = ts.getParsedCommandLineOfConfigFile(config, {}, host);
  if (!project) continue;
  const references = (project.projectReferences ?? []).map(ts.resolveProjectReferencePath);
  pending.push(...references.filter((path) => !pending.includes(path)));
  const { fileNames, options } = project;
  options.customConditions = [...(options.customConditions ?? []), ...process.argv.slice(1)];
  const program = ts.createProgram(fileNames, { ...options, noResolve: true, noLib: true });
  for (const file of fileNames.map(program.getSourceFile).filter(Boolean)) {
    const written = file.imports.filter((name) => name.pos >= 0);
    const targets = written.map((name) => ts.resolveModuleName(
      name.text, file.fileName, options, ts.sys, undefined, undefined,
      program.getModeForUsageLocation(file, name),
    ).resolvedModule?.resolvedFileName);
    const paths = [config, file.fileName, ...targets.filter(Boolean)];
    console.log(JSON.stringify(paths.map((path) => relative(".", path))));
  }
}
"""


def output(command: list[str], folder: Path, stdin: str = "", **variables: str) -> str:
    done = subprocess.run(
        command,
        cwd=folder,
        input=stdin,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return done.stdout


def sprag(binary: str, folder: Path) -> Imports:
    files = json.loads(output([binary, "audit", "--format", "json", "."], folder))["files"]
    return {file["path"]: set(file["imports"]) for file in files}


def grimp(package: str, folder: Path) -> Imports:
    sys.path.insert(0, str(folder))
    graph = import_module("grimp").build_graph(package, cache_dir=None)

    def path(module: str) -> str:
        stem = module.replace(".", "/")
        return f"{stem}/__init__.py" if (folder / stem).is_dir() else f"{stem}.py"

    imported = graph.find_modules_directly_imported_by
    return {path(module): set(map(path, imported(module))) for module in graph.modules}


def typescript(node_modules: Path, conditions: list[str], folder: Path) -> Imports:
    """Where several tsconfigs list a file, the one in the deepest folder decides."""
    configs = output(["git", "ls-files", "tsconfig.json", "*/tsconfig.json"], folder)
    listed = json.dumps(configs.splitlines())
    command = ["node", "-e", TYPESCRIPT, *conditions]
    lines = output(command, folder, listed, NODE_PATH=str(node_modules))
    rows = sorted(map(json.loads, lines.splitlines()), key=lambda row: row[0].count("/"))
    return {file: set(targets) for _, file, *targets in rows}


def edges(imports: Imports, importers: set[str], sources: set[str]) -> set[tuple[str, str]]:
    return {(file, it) for file in importers for it in imports[file] & sources if it != file}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=lambda path: Path(path).resolve())
    parser.add_argument("--sprag", type=os.path.abspath, default="target/release/sprag")
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("--package")
    choice.add_argument("--node-modules", type=lambda path: Path(path).resolve())
    parser.add_argument("--condition", action="append", default=[])
    args = parser.parse_args()

    own = sprag(args.sprag, args.folder)
    if args.package:
        peer = grimp(args.package, args.folder)
    else:
        peer = typescript(args.node_modules, args.condition, args.folder)
    importers = own.keys() & peer.keys()
    ours, theirs = edges(own, importers, set(own)), edges(peer, importers, set(own))
    for side, only in (("sprag", ours - theirs), ("peer", theirs - ours)):
        for file, target in sorted(only):
            print(f"only {side}: {file} -> {target}")
    shared = len(ours & theirs)
    shares = [shared / max(len(side), 1) for side in (ours, theirs)]
    print(
        f"{len(importers)} files, {shared} edges in common: {shares[0]:.2%} of sprag's "
        f"{len(ours)}, {shares[1]:.2%} of the peer's {len(theirs)}"
    )
    return int(min(shares) < LEAST_SHARE)


if __name__ == "__main__":
    sys.exit(main())
