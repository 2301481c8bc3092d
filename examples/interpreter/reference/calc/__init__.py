"""A solution to all five rounds, which shows that the tests and the limits can be met together."""

from .parser import Parser
from .values import CalcError

__all__ = ["CalcError", "evaluate"]


def evaluate(source: str) -> object:
    return Parser(source).whole()({})
