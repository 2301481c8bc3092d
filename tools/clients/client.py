"""What the rig must know of one agent's client."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class Client(ABC):
    """How a client is started, and how it talks to its model."""

    @abstractmethod
    def prepare(self, home: Path, repo: Path, url: str) -> tuple[list[str], dict[str, str]]:
        """Point the client at the model at `url`. Give its arguments and its environment."""

    @abstractmethod
    def is_model_call(self, path: str) -> bool:
        """Whether a POST to `path` asks for a streamed reply."""

    @abstractmethod
    def received(self, body: Json) -> list[Json]:
        """What a request holds that is new since the model last spoke."""

    @abstractmethod
    def shell(self, command: str) -> Json:
        """The turn that runs a command."""

    @abstractmethod
    def write(self, path: Path, content: str) -> Json:
        """The turn that writes a file with the client's own tool."""

    @abstractmethod
    def stream(self, turn: Json, body: Json) -> Iterator[Json]:
        """The server-sent events that deliver one turn."""


def after_last(items: list[Json], spoken: list[bool]) -> list[Json]:
    """The items after the last one that the model spoke."""
    last = max((at for at, is_spoken in enumerate(spoken) if is_spoken), default=-1)
    return items[last + 1 :]
