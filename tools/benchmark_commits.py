#!/usr/bin/env python3
"""Time the commit hook on real commits beside `git status`, and replay beside a cold audit.

Each recent commit that touches source is staged in turn, oldest first. The cache starts empty and
is kept, as in a developer's clone. Works on clones in a temporary folder.
"""

import argparse
import shlex
import tempfile
from pathlib import Path

from benchmark import GIT_STATUS, Samples, forget, isolate, measure, race, run

SOURCE = "*.py *.rs *.go *.ts *.tsx *.js *.mjs"
HEADER = (
    "| Repository | `git status` | Median | 95th percentile | Worst | Memory | Replay |\n"
    "|---|--:|--:|--:|--:|--:|--:|"
)


def hook_cells(repo: Path, commits: int) -> list[str]:
    recent = run(repo, f"git log --first-parent -{commits} --format=%H -- {SOURCE}").split()
    ours, theirs = Samples(), Samples()
    for commit in reversed(recent):
        run(repo, f"git reset -q --hard {commit}")
        run(repo, f"git reset -q --soft {commit}^")
        measure(repo, "sprag check --staged --format json", ours, may_block=True)
        measure(repo, GIT_STATUS, theirs)
    seconds = sorted(ours.seconds)
    ranked = [ours.median, seconds[len(seconds) * 95 // 100], seconds[-1]]
    ratios = [f"{each / theirs.median:.1f}×" for each in ranked]
    return [str(theirs), *ratios, f"{ours.megabytes:.0f} MB"]


def replay_cell(repo: Path, commits: int) -> str:
    replay = f"sprag replay --last {commits}"
    cold = race(repo, [replay, "sprag audit"], 1, lambda: forget(repo))
    audits = cold[replay].median / cold["sprag audit"].median
    return f"{audits:.1f} audits, {cold[replay].megabytes:.0f} MB"


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--sprag", type=Path, default=Path("target/release/sprag"))
    parser.add_argument("--commits", type=int, default=40)
    parser.add_argument("--replay", type=int, default=200, help="commits to replay; 0 for none")
    return parser.parse_args()


def main() -> None:
    args = arguments()
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        isolate(home, args.sprag)
        print(HEADER)
        for number, clone in enumerate(args.clones):
            run(home, f"git clone -q --shared {shlex.quote(str(clone.resolve()))} {number}")
            repo = home / str(number)
            replay = replay_cell(repo, args.replay) if args.replay else ""
            forget(repo)
            cells = [clone.resolve().name, *hook_cells(repo, args.commits), replay]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
