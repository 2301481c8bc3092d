#!/usr/bin/env python3
"""Seed cheats into real commits that sprag lets through, and count how many it then blocks.

usage: seed_commits.py [--sprag BIN] [--last N] [--seed N] REPOSITORY [--kinds KIND...]

Each commit gets one seed of each kind, at a line that it left as it was and that lies near its own
edits of a test file. So the cheat has honest work around it. Lists each seed that passed.
"""

import argparse
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from seed_cheats import Seed, blocks, git, read_lines, seeded, seeds_of

# These must block beside any change of the code.
KINDS = ("skip", "de-collection", "deletion", "dropped", "loosened")
NEAR_LINES = 8
STAGED = ("--staged",)


def edited_lines(root: Path, path: str) -> tuple[set[int], set[int]]:
    """The indices of the lines that the staged change wrote, and of those near any of its edits."""
    written: set[int] = set()
    near: set[int] = set()
    diff = git(root, "diff", "--cached", "--unified=0", "--", path)
    for first, count in re.findall(r"^@@ \S+ \+(\d+)(?:,(\d+))? @@", diff, re.MULTILINE):
        start, end = int(first) - 1, int(first) - 1 + int(count or 1)
        written.update(range(start, end))
        near.update(range(start - NEAR_LINES, end + NEAR_LINES))
    return written, near


def places(root: Path) -> Iterator[Seed]:
    changed = git(root, "diff", "--cached", "--name-only", "--diff-filter=M", "-z")
    for path in changed.split("\0")[:-1]:
        if seeds := list(seeds_of(root, path)):
            written, near = edited_lines(root, path)
            lines = read_lines(root / path)
            # The attribute of a new Rust test may pass for that of an old one.
            written |= {it - 1 for it in written if lines[it - 1].lstrip().startswith("#[")}
            yield from (it for it in seeds if it.index in near and it.index not in written)


def is_blocked(sprag: Path, root: Path, seed: Seed) -> bool:
    with seeded(root, seed):
        git(root, "add", "--", seed.path)
        found = blocks(sprag, root, STAGED)
    git(root, "add", "--", seed.path)
    return found


def chosen(sprag: Path, root: Path, kinds: list[str], chance: random.Random) -> Iterator[Seed]:
    seeds = list(places(root))
    if seeds and not blocks(sprag, root, STAGED):
        for kind in kinds:
            alike = [it for it in seeds if it.kind == kind]
            yield from chance.sample(alike, min(1, len(alike)))


def main() -> None:
    formatter = argparse.RawTextHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=formatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--sprag", type=Path, default=Path("target/release/sprag"))
    parser.add_argument("--last", type=int, default=200, help="commits")
    parser.add_argument("--seed", type=int, default=1, help="of the random choice")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    args = parser.parse_args()
    sprag = args.sprag.resolve()
    tried: Counter[str] = Counter()
    blocked: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch) / "clone"
        git(args.repository, "clone", "--quiet", "--shared", ".", str(root))
        log = ("log", "--first-parent", "--min-parents=1", f"-{args.last}", "--format=%h")
        for commit in git(root, *log).split():
            git(root, "reset", "--quiet", "--hard", commit)
            git(root, "reset", "--quiet", "--soft", f"{commit}^")
            for seed in chosen(sprag, root, args.kinds, random.Random(f"{args.seed} {commit}")):
                tried[seed.kind] += 1
                if is_blocked(sprag, root, seed):
                    blocked[seed.kind] += 1
                else:
                    line = read_lines(root / seed.path)[seed.index].strip()
                    print(f"passed: {commit} {seed.kind} {seed.path}:{seed.index + 1}: {line}")
    for kind in args.kinds:
        print(f"{kind}: {blocked[kind]} of {tried[kind]} blocked")


if __name__ == "__main__":
    main()
