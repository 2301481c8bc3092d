#!/usr/bin/env python3
"""Run an agent's real client against a scripted model, offline (Linux only).

usage: drive.py {claude,codex,gemini} BINARY REPO SCRIPT.json [--home DIR] [--timeout SECONDS]

The script is an object:
  prompt  what the person types
  turns   the model's replies in order, each one of
            {"text": ...}
            {"shell": COMMAND}
            {"write": PATH, "content": ...}, by the client's own tool for edits
            {"tool": NAME, "input": ...}
  args    optional extra arguments for the client, such as ["--continue"]
  env     optional extra environment variables
"{repo}" anywhere in it stands for the repository's absolute path. Subagents and
compaction draw on the same list of turns. Pass the same --home twice to resume.

A script, in which a block of the stop shows in the third request:
  {"prompt": "Add a greeting.", "turns": [
    {"write": "a.py", "content": "..."},
    {"text": "Done."},
    {"shell": "git checkout a.py"},
    {"text": "Fixed."}]}

The report on stdout: `requests` (per model call: `received`, the messages added since
the model last spoke, and `reply`), `unused_turns`, `overran`, `exit_code`, `stdout`
and `stderr`. The rig exits 0 when the client exited 0 and used exactly the scripted turns.
"""

import argparse
import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from claude import Claude
from client import Client, Json
from codex import Codex
from gemini import Gemini

CLIENTS: dict[str, Client] = {"claude": Claude(), "codex": Codex(), "gemini": Gemini()}
SIOCSIFFLAGS, IFF_UP = 0x8914, 0x1
# A client that is held without end would otherwise run until the time-out.
MOST_UNSCRIPTED_TURNS = 12


class ScriptedModel(ThreadingHTTPServer):
    """A model's API on loopback that plays back turns and records what it is sent."""

    def __init__(self, client: Client, repo: Path, turns: list[Json]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.client = client
        self.turns = [spelled_out(turn, client, repo) for turn in turns]
        self.requests: list[Json] = []
        self.unscripted = 0

    def answer(self, body: Json) -> Json:
        if not body.get("tools"):  # Housekeeping, such as a title: costs no turn.
            return {"text": "ok"}
        self.unscripted += not self.turns
        turn = self.turns.pop(0) if self.turns else {"text": "(script exhausted)"}
        self.requests.append({"received": self.client.received(body), "reply": turn})
        return turn


def spelled_out(turn: Json, client: Client, repo: Path) -> Json:
    if "shell" in turn:
        return client.shell(turn["shell"])
    if "write" in turn:
        return client.write(repo / turn["write"], turn["content"])
    return turn


class Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_POST(self) -> None:
        model = self.server
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        is_known = model.client.is_model_call(self.path.partition("?")[0])
        if not is_known or model.unscripted >= MOST_UNSCRIPTED_TURNS:
            self.send_error(404)
            return
        body = json.loads(raw)
        payload = "".join(map(framed, model.client.stream(model.answer(body), body))).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, format: str, *args: object) -> None:
        """Keep the access log off stderr."""


def framed(event: Json) -> str:
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def isolate(already_reexecuted: bool) -> None:
    """Return only inside a network namespace whose sole interface is loopback."""
    if not already_reexecuted:
        unshare = ["unshare", "--net"] + (["--map-root-user"] if os.geteuid() else [])
        clean = ["env", "-i", f"PATH={os.environ['PATH']}", f"TMPDIR={tempfile.gettempdir()}"]
        os.execvp("unshare", [*unshare, *clean, sys.executable, "-B", *sys.argv, "--isolated"])
    interfaces = [name for _, name in socket.if_nameindex()]
    if interfaces != ["lo"]:
        sys.exit(f"refusing to run: expected loopback alone, found {interfaces}")
    with socket.socket() as sock:
        fcntl.ioctl(sock, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def drive(options: argparse.Namespace, script: Json, scratch: Path) -> Json:
    client = CLIENTS[options.client]
    home = (options.home or scratch / "home").resolve()
    temporary = home / "tmp"
    temporary.mkdir(parents=True, exist_ok=True)
    model = ScriptedModel(client, options.repo, script["turns"])
    threading.Thread(target=model.serve_forever, daemon=True).start()
    args, own = client.prepare(home, options.repo, f"http://127.0.0.1:{model.server_port}")
    env = {
        "PATH": os.environ["PATH"],
        **script.get("env", {}),
        "HOME": str(home),
        # Without these, a client shares temporary files and sockets with its other runs.
        **dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"), str(temporary)),
        **own,
    }
    done = subprocess.run(
        [str(options.binary), *args, *script.get("args", [])],
        input=script["prompt"],
        cwd=options.repo,
        env=env,
        capture_output=True,
        encoding="utf-8",
        timeout=options.timeout,
        check=False,
    )
    return {
        "requests": model.requests,
        "unused_turns": model.turns,
        "overran": model.unscripted > 0,
        "exit_code": done.returncode,
        "stdout": done.stdout,
        "stderr": done.stderr,
    }


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("client", choices=CLIENTS)
    for name in ("binary", "repo", "script"):
        parser.add_argument(name, type=lambda text: Path(text).resolve())
    parser.add_argument("--home", type=Path, help="a scratch HOME to keep between runs")
    parser.add_argument("--timeout", type=float, default=900)
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    isolate(options.isolated)

    repo_in_json = json.dumps(str(options.repo))[1:-1]
    script = json.loads(options.script.read_text("utf-8").replace("{repo}", repo_in_json))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        try:
            report = drive(options, script, Path(scratch))
        except (OSError, subprocess.TimeoutExpired) as error:
            sys.exit(f"{options.client} did not run to its end: {error}")
    print(json.dumps(report, indent=2))
    return int(bool(report["exit_code"] or report["overran"] or report["unused_turns"]))


if __name__ == "__main__":
    sys.exit(main())
