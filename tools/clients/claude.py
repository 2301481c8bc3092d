"""Claude Code, which speaks the Messages API."""

import json
import uuid
from collections.abc import Iterator
from pathlib import Path

from client import Client, Json, after_last

ALLOWED_TOOLS = "Bash,Read,Write,Edit,Agent,EnterWorktree"


class Claude(Client):
    def prepare(self, home: Path, repo: Path, url: str) -> tuple[list[str], dict[str, str]]:
        args = ["-p", "--output-format", "json", "--permission-mode", "acceptEdits"]
        return [*args, "--allowedTools", ALLOWED_TOOLS], {
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def is_model_call(self, path: str) -> bool:
        return path == "/v1/messages"

    def received(self, body: Json) -> list[Json]:
        messages = body["messages"]
        new = after_last(messages, [it["role"] == "assistant" for it in messages])
        return [{"role": it["role"], **part} for it in new for part in parts(it)]

    def shell(self, command: str) -> Json:
        return {"tool": "Bash", "input": {"command": command}}

    def write(self, path: Path, content: str) -> Json:
        return {"tool": "Write", "input": {"file_path": str(path), "content": content}}

    def stream(self, turn: Json, body: Json) -> Iterator[Json]:
        ident = uuid.uuid4().hex
        block: Json
        if "tool" in turn:
            block = {"type": "tool_use", "id": f"toolu_{ident}", "name": turn["tool"], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(turn["input"])}
        else:
            block = {"type": "text", "text": ""}
            delta = {"type": "text_delta", "text": turn["text"]}
        usage = {"input_tokens": 100, "output_tokens": 10}
        head = {"id": f"msg_{ident}", "type": "message", "role": "assistant"}
        end = {"stop_reason": "tool_use" if "tool" in turn else "end_turn"}
        message = {**head, "model": body["model"], "content": [], "usage": usage}
        yield {"type": "message_start", "message": message}
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
        yield {"type": "content_block_stop", "index": 0}
        yield {"type": "message_delta", "delta": end, "usage": usage}
        yield {"type": "message_stop"}


def parts(message: Json) -> list[Json]:
    """A message's content as a list of blocks, less the caching marks."""
    content = message["content"]
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [{k: v for k, v in block.items() if k != "cache_control"} for block in content]
