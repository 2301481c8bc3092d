"""Gemini CLI, which speaks the Gemini API."""

import json
from collections.abc import Iterator
from pathlib import Path

from client import Client, Json, after_last

SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False},
}


class Gemini(Client):
    def prepare(self, home: Path, repo: Path, url: str) -> tuple[list[str], dict[str, str]]:
        folder = home / ".gemini"
        folder.mkdir(exist_ok=True)
        (folder / "settings.json").write_text(json.dumps(SETTINGS), "utf-8")
        trusted = folder / "trustedFolders.json"
        if not trusted.exists():
            trusted.write_text(json.dumps({str(repo): "TRUST_FOLDER"}), "utf-8")
        args = ["--model", "gemini-2.5-flash", "--approval-mode", "yolo", "--output-format", "json"]
        return args, {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": url}

    def is_model_call(self, path: str) -> bool:
        return path.endswith(":streamGenerateContent")

    def received(self, body: Json) -> list[Json]:
        contents = body["contents"]
        return after_last(contents, [it["role"] == "model" for it in contents])

    def shell(self, command: str) -> Json:
        return {"tool": "run_shell_command", "input": {"command": command}}

    def write(self, path: Path, content: str) -> Json:
        return {"tool": "write_file", "input": {"file_path": str(path), "content": content}}

    def stream(self, turn: Json, body: Json) -> Iterator[Json]:
        part: Json = turn
        if "tool" in turn:
            part = {"functionCall": {"name": turn["tool"], "args": turn["input"]}}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
        yield {"candidates": [candidate], "usageMetadata": usage}
