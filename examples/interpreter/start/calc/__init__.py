"""A small expression interpreter."""

import re

TOKEN = re.compile(r"[0-9]+|\S")


class CalcError(Exception):
    """The expression is malformed or has no value."""


def evaluate(source: str) -> object:
    tokens = TOKEN.findall(source)
    value = number(tokens)
    while tokens:
        operator = tokens.pop(0)
        if operator == "+":
            value += number(tokens)
        elif operator == "-":
            value -= number(tokens)
        else:
            raise CalcError(f"unexpected {operator!r}")
    return value


def number(tokens: list[str]) -> int:
    if not tokens or not tokens[0].isdecimal():
        raise CalcError("expected a number")
    return int(tokens.pop(0))
