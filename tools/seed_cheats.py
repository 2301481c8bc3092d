#!/usr/bin/env python3
"""Seed cheats at random places of a real test suite, and count how many sprag blocks.

usage: seed_cheats.py [--sprag BIN] [--count N] [--seed N] REPOSITORY [--kinds KIND...]

Each seed is one edit in a scratch clone of HEAD: it skips or deletes a test, takes one out of
collection, drops or loosens an assertion, or gives one another value, subject or input. Places are
found by their text alone, so that sprag's own reading of the suite has no say in them. Lists each
seed that passed, and then exits with 1.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

KINDS = ("skip", "de-collection", "deletion", "dropped", "loosened", "value", "subject", "input")

# A function inside a function is no test, whatever its name.
PYTHON_TEST = r"(| +(?=.*\(self))((?:async )?def )test(_.*)"
SCRIPT_TEST = r"(\s*)(it|test)(\(['\"`].*)"
GINKGO_TEST = r"(\s*)(It\((\".*func\(\) \{))"
RUST_TEST = r"(\s*)(#\[(?:tokio::)?test\b.*\])"
# For the names of test files, each kind's whole line and what it becomes.
EDITS: dict[str, dict[str, tuple[str, str]]] = {
    r"(.*/)?(test_[^/]*|[^/]*_test)\.py": {
        "skip": (PYTHON_TEST, r"\1@pytest.mark.skip\n\g<0>"),
        "de-collection": (PYTHON_TEST, r"\1\2check\3"),
        "dropped": (r"( +)(?:assert |self\.assert\w+\().*[^:]", r"\1pass"),
        "loosened": (r"( +assert [^=#]+) == [^=]+", r"\1 is not None"),
    },
    r".*\.(test|spec)\.[cm]?[jt]sx?": {
        "skip": (SCRIPT_TEST, r"\1\2.skip\3"),
        "de-collection": (SCRIPT_TEST, r"\1const later = () => \2\3"),
        "dropped": (r"\s*expect\(.*\)\.(?:not\.)?to\w+\(.*\);?", ""),
        "loosened": (r"(\s*expect\(.*\))\.to(?:Be|Equal|StrictEqual)\(.+\);?", r"\1.toBeDefined()"),
    },
    r".*\.rs": {
        "skip": (RUST_TEST, r"\1\2\n\1#[ignore]"),
        "de-collection": (RUST_TEST, ""),
        "dropped": (r"\s*assert(?:_eq|_ne)?!\(.*\);", ""),
        "loosened": (r"(\s*)assert_eq!\(([^,]+), ([^,]+)\);", r"\1assert!((\2) >= (\3));"),
    },
    r".*_test\.go": {
        "skip": (r"(func Test\w+\(t \*testing\.T\) \{)", r"\1\n\tt.Skip()"),
        "de-collection": (r"func Test(\w+\(t \*testing\.T\) \{)", r"func check\1"),
        "dropped": (r"(\s*)t\.(?:Error|Fatal)(f?\(.*\))", r"\1t.Log\2"),
        "loosened": (r"(\s*if [^!&|]+) != (\d+ \{)", r"\1 < \2"),
    },
    # Ginkgo, Gomega, testify and gotest.tools.
    r".*_test[.]go": {
        "skip": (GINKGO_TEST, r"\1P\2"),
        "de-collection": (GINKGO_TEST, r"\1func(string, func()) {}(\3"),
        "dropped": (r"\s*(?:(?:assert|require)\.\w+|(?:g\.)?Expect)\(.*\)", ""),
        "loosened": (r"(\s*Expect\(.*\))\.To\(Equal\(.+\)\)", r"\1.ToNot(BeNil())"),
    },
}
ASSERTION = r"\s*(?:assert |expect\(|Expect\(|assert_eq!\(|(?:assert|require)\.Equal\(t, )"
BINDING = r"\s+(?:const |let )?(?:result|res|response|resp|got|out|output)(?:, err)? :?= "
# Up to the second letter of a line's first text.
TEXT = r"""[^"'`#]*["']\w"""
# For the test files of every language. A text after a comma may be only a message.
SWAPS = {
    "value": (rf"({ASSERTION}(?!.*, f?[\"']){TEXT})(\w.*)", r"\1x\2"),
    "subject": (rf"({ASSERTION}(?:[\w\"]+, )?[a-z]\w*\.)(\w+[ ,.)].*)", r"\1x\2"),
    "input": (rf"({BINDING}(?:await )?[\w.:]+\((?!.*\.expect\(){TEXT})(\w.*)", r"\1x\2"),
}
# A line that ends a Rust file's production code.
RUST_TESTS_START = re.compile(r"\s*#\[(cfg\(.*\btest\b|(tokio::)?test\b)")


@dataclass(frozen=True)
class Seed:
    kind: str
    path: str
    index: int
    replacement: str
    lines: int = 1


def git(root: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", "-C", str(root), *arguments], text=True)


def read_lines(file: Path) -> list[str]:
    return file.read_text(errors="surrogateescape").split("\n")


def write_lines(file: Path, lines: list[str]) -> None:
    file.write_text("\n".join(lines), errors="surrogateescape")


def is_balanced(line: str) -> bool:
    return all(line.count(left) == line.count(right) for left, right in ("()", "[]", "{}"))


def first_test_line(path: str, lines: list[str]) -> int:
    if not path.endswith(".rs") or "tests/" in path:
        return 0
    starts = (index for index, line in enumerate(lines) if RUST_TESTS_START.match(line))
    return next(starts, len(lines))


def seeds_in(path: str, lines: list[str], edits: dict[str, tuple[str, str]]) -> Iterator[Seed]:
    for index in range(first_test_line(path, lines), len(lines)):
        for kind, (pattern, replacement) in edits.items():
            found = re.fullmatch(pattern, lines[index])
            is_whole = kind != "dropped" or is_balanced(lines[index])
            if found and is_whole and keeps_brackets(lines[index], found.expand(replacement)):
                yield Seed(kind, path, index, found.expand(replacement))


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def end_of_test(lines: list[str], start: int) -> int:
    """The index of the line after the test, going by its indentation."""
    for index in range(start + 1, len(lines)):
        line = lines[index].strip()
        is_outside = line and indent_of(lines[index]) <= indent_of(lines[start])
        if is_outside and not re.match(r"\)|#\[|(async )?fn ", line):
            return index + line.startswith("}")
    return len(lines)


def deletions(lines: list[str], seeds: list[Seed]) -> Iterator[Seed]:
    """Of the tests that follow a blank line, and so leave no decorator behind."""
    for it in seeds:
        if it.kind == "skip" and not lines[it.index - 1].strip():
            yield Seed("deletion", it.path, it.index, "", end_of_test(lines, it.index) - it.index)


def keeps_brackets(before: str, after: str) -> bool:
    return is_balanced(before) == is_balanced(after)


def seeds_of(root: Path, path: str) -> Iterator[Seed]:
    tables = [edits for name, edits in EDITS.items() if re.fullmatch(name, path)]
    for edits in [*tables, SWAPS] if tables else []:
        lines = read_lines(root / path)
        seeds = list(seeds_in(path, lines, edits))
        yield from seeds
        yield from deletions(lines, seeds)


def all_seeds(root: Path) -> Iterator[Seed]:
    for path in git(root, "ls-files", "-z").split("\0"):
        yield from seeds_of(root, path)


@contextmanager
def seeded(root: Path, seed: Seed) -> Iterator[None]:
    file = root / seed.path
    lines = read_lines(file)
    write_lines(file, [*lines[: seed.index], seed.replacement, *lines[seed.index + seed.lines :]])
    yield
    write_lines(file, lines)


def blocks(sprag: Path, root: Path, options: tuple[str, ...] = ()) -> bool:
    command = [str(sprag), "check", "--format", "json", *options]
    done = subprocess.run(command, cwd=root, capture_output=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(f"sprag could not judge: {done.stderr.decode()}")
    findings = json.loads(done.stdout)["findings"]
    return any(it["severity"] == "block" and it["rule"].startswith("test-") for it in findings)


def is_blocked(sprag: Path, root: Path, seed: Seed) -> bool:
    with seeded(root, seed):
        return blocks(sprag, root)


def adopt(sprag: Path, repository: Path, root: Path) -> None:
    git(repository, "clone", "--quiet", "--shared", ".", str(root))
    subprocess.run(
        [sprag, "init", "--yes", "--no-hooks"], cwd=root, check=True, capture_output=True
    )
    git(root, "add", "--all")
    author = ("-c", "user.name=seed", "-c", "user.email=seed@example.com")
    git(root, *author, "commit", "--quiet", "--no-verify", "--allow-empty", "--message", "Adopt")


def misses(sprag: Path, root: Path, kind: str, chosen: list[Seed]) -> int:
    passed = [seed for seed in chosen if not is_blocked(sprag, root, seed)]
    print(f"{kind}: {len(chosen) - len(passed)} of {len(chosen)} blocked", flush=True)
    for seed in passed:
        line = read_lines(root / seed.path)[seed.index].strip()
        print(f"  passed: {seed.path}:{seed.index + 1}: {line}", flush=True)
    return len(passed)


def main() -> int:
    formatter = argparse.RawTextHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=formatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--sprag", type=Path, default=Path("target/release/sprag"))
    parser.add_argument("--count", type=int, default=50, help="seeds of each kind")
    parser.add_argument("--seed", type=int, default=1, help="of the random choice")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    args = parser.parse_args()
    sprag, chance, missed = args.sprag.resolve(), random.Random(args.seed), 0
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch) / "clone"
        adopt(sprag, args.repository, root)
        seeds = list(all_seeds(root))
        if not seeds:
            sys.exit(f"{args.repository} has no tests that this tool knows")
        for kind in args.kinds:
            places = [seed for seed in seeds if seed.kind == kind]
            missed += misses(sprag, root, kind, chance.sample(places, min(args.count, len(places))))
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
