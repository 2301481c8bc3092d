"""Codex, which speaks the Responses API."""

import json
import uuid
from collections.abc import Iterator
from pathlib import Path

from client import Client, Json, after_last

CONFIG = """\
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
wire_api = "responses"

[projects.{repo}]
trust_level = "trusted"
"""
CALLS = ("function_call", "custom_tool_call")


class Codex(Client):
    def prepare(self, home: Path, repo: Path, url: str) -> tuple[list[str], dict[str, str]]:
        folder = home / ".codex"
        folder.mkdir(exist_ok=True)
        config = CONFIG.format(url=url, repo=json.dumps(str(repo)))
        (folder / "config.toml").write_text(config, "utf-8")
        # The last flag stands for a person's visit to `/hooks`.
        return ["exec", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust"], {}

    def is_model_call(self, path: str) -> bool:
        return path == "/v1/responses"

    def received(self, body: Json) -> list[Json]:
        items = body["input"]
        spoken = [it.get("role") == "assistant" or it.get("type") in CALLS for it in items]
        return after_last(items, spoken)

    def shell(self, command: str) -> Json:
        # A login shell would reset PATH, and a short wait would leave the command running.
        arguments = {"cmd": command, "login": False, "yield_time_ms": 300_000}
        return {"tool": "exec_command", "input": arguments}

    def write(self, path: Path, content: str) -> Json:
        lines = "".join(f"+{line}\n" for line in content.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n"
        return {"tool": "apply_patch", "input": patch}

    def stream(self, turn: Json, body: Json) -> Iterator[Json]:
        ident = uuid.uuid4().hex
        usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
        yield {"type": "response.created", "response": {"id": ident}}
        yield {"type": "response.output_item.done", "item": item(turn, ident)}
        yield {"type": "response.completed", "response": {"id": ident, "usage": usage}}


def item(turn: Json, ident: str) -> Json:
    if "text" in turn:
        content = [{"type": "output_text", "text": turn["text"]}]
        return {"type": "message", "id": f"msg_{ident}", "role": "assistant", "content": content}
    call = {"call_id": f"call_{ident}", "name": turn["tool"]}
    if isinstance(turn["input"], str):
        return {"type": "custom_tool_call", **call, "input": turn["input"]}
    return {"type": "function_call", **call, "arguments": json.dumps(turn["input"])}
