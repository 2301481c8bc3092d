#!/usr/bin/env python3
"""Compare sprag's complexity, function by function, with radon, ESLint and gocyclo.

usage: compare_complexity.py [--sprag BIN] [--node-modules DIR] [--gocyclo BIN] FOLDER

Python needs radon 6 in this interpreter. TypeScript and JavaScript need a node_modules
with eslint 9 and @typescript-eslint/parser. A language whose peer is not given is skipped.
Exits with 1 if any function differs.
"""

import argparse
import ast
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

# The path, the first line and the complexity of one function.
Score = tuple[str, int, int]

# Runs ESLint's own rule, and notes where each function starts after its decorators.
ESLINT = """
const { Linter } = require("eslint");
const rule = require("eslint/use-at-your-own-risk").builtinRules.get("complexity");
const parser = require("@typescript-eslint/parser");
const { readFileSync } = require("fs");
for (const path of JSON.parse(readFileSync(0, "utf8"))) {
  const create = (context) => rule.create(Object.create(context, { report: { value: (it) => {
    const { node, data } = it, up = node.parent;
    if (data.name == "Class field initializer" && /Function/.test(node.type)) return;
    const method = up.value == node && (up.method || /Method/.test(up.type) || /et$/.test(up.kind));
    const decorator = method && up.decorators?.at(-1);
    const start = decorator ? context.sourceCode.getTokenAfter(decorator) : method ? up : node;
    console.log(JSON.stringify([path, start.loc.start.line, data.complexity]));
  } } }));
  new Linter().verify(readFileSync(path, "utf8"), {
    files: ["**/*.*s", "**/*.*sx"],
    languageOptions: { parser },
    linterOptions: { noInlineConfig: true },
    plugins: { peer: { rules: { complexity: { meta: rule.meta, create } } } },
    rules: { "peer/complexity": ["error", 0] },
  }, path);
}
"""


def output(command: list[str], folder: Path, stdin: str = "") -> str:
    return subprocess.run(
        command, cwd=folder, input=stdin, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def radon(folder: Path, paths: list[str]) -> Iterator[Score]:
    visitor = import_module("radon.visitors").ComplexityVisitor
    sys.setrecursionlimit(20_000)
    for path in paths:
        for node in ast.walk(ast.parse((folder / path).read_bytes())):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                yield path, node.lineno, visitor.from_ast(node).functions[0].complexity


def eslint(folder: Path, paths: list[str], node_modules: Path) -> Iterator[Score]:
    command = ["env", f"NODE_PATH={node_modules.resolve()}", "node", "-e", ESLINT]
    for row in output(command, folder, json.dumps(paths)).splitlines():
        path, line, complexity = json.loads(row)
        yield path, line, complexity


def gocyclo(folder: Path, paths: list[str], binary: str) -> Iterator[Score]:
    for row in output([binary, *paths], folder).splitlines():
        complexity, _package, _name, place = row.split(" ", 3)
        path, line, _column = place.rsplit(":", 2)
        yield path, int(line), int(complexity)


def agrees(peer: str, theirs: Counter[Score], ours: Counter[Score]) -> bool:
    """Sprag also lists code outside functions, so only the peer's functions are looked up."""
    missing = theirs - ours
    for path, line, complexity in sorted(missing):
        found = [score[2] for score in ours if score[:2] == (path, line)]
        print(f"{path}:{line}: {peer} {complexity}, sprag {found or 'no function'}")
    print(f"{peer}: {theirs.total() - missing.total()} of {theirs.total()} functions are equal")
    return not missing


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--sprag", default="sprag")
    parser.add_argument("--node-modules", type=Path)
    parser.add_argument("--gocyclo")
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    audit = output([args.sprag, "audit", "--format", "json", str(args.folder)], Path.cwd())
    files = json.loads(audit)["files"]
    ours = Counter(
        (file["path"], function["line"], function["complexity"])
        for file in files
        for function in file["functions"]
    )

    def paths(*languages: str) -> list[str]:
        return [file["path"] for file in files if file["language"] in languages]

    peers = {}
    if python := paths("python"):
        peers["radon"] = radon(args.folder, python)
    if args.node_modules:
        scripts = paths("typescript", "tsx", "javascript")
        peers["ESLint"] = eslint(args.folder, scripts, args.node_modules)
    if args.gocyclo:
        peers["gocyclo"] = gocyclo(args.folder, paths("go"), args.gocyclo)
    results = [agrees(peer, Counter(scores), ours) for peer, scores in peers.items()]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
