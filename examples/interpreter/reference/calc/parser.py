"""Turns source text into a function from variables to a value."""

import re
from collections.abc import Callable
from fractions import Fraction
from typing import TypeVar

from .values import (
    BINARY,
    CalcError,
    Expression,
    Function,
    bind,
    call,
    look_up,
    number,
    truth,
)

TOKEN = re.compile(r"[0-9]+(?:\.[0-9]+)?|[A-Za-z_]\w*|[=!<>]=|=>|\S")
KEYWORD = re.compile("let|in|if|then|else|fn|not|and|or|true|false")
END = "the end"

T = TypeVar("T")


class Parser:
    def __init__(self, source: str) -> None:
        self.tokens = [END, *reversed(TOKEN.findall(source))]

    def whole(self) -> Expression:
        return self.until(END)

    def skip(self, token: str) -> bool:
        return self.tokens[-1] == token and bool(self.tokens.pop())

    def expect(self, token: str) -> None:
        if not self.skip(token):
            raise CalcError(f"expected {token}, found {self.tokens[-1]}")

    def until(self, token: str) -> Expression:
        expression = self.expression()
        self.expect(token)
        return expression

    def listed(self, item: Callable[[], T]) -> list[T]:
        items: list[T] = []
        while not self.skip(")"):
            if items:
                self.expect(",")
            items.append(item())
        return items

    def name(self) -> str:
        token = self.tokens.pop()
        if not token.isidentifier() or KEYWORD.fullmatch(token):
            raise CalcError(f"unexpected {token}")
        return token

    def expression(self, tighter_than: int = 0) -> Expression:
        left = self.operand()
        while self.tokens[-1] in BINARY and BINARY[self.tokens[-1]][0] > tighter_than:
            strength, combine = BINARY[self.tokens.pop()]
            left = combine(left, self.expression(strength))
        return left

    def operand(self) -> Expression:
        forms = {
            "-": self.minus,
            "not": self.negation,
            "let": self.let,
            "if": self.choice,
            "fn": self.function,
        }
        for token, form in forms.items():
            if self.skip(token):
                return form()
        operand = self.until(")") if self.skip("(") else self.atom()
        while self.skip("("):
            operand = call(operand, self.listed(self.expression))
        return operand

    def atom(self) -> Expression:
        token = self.tokens[-1]
        if token in ("true", "false"):
            self.tokens.pop()
            return lambda _: token == "true"
        if token[0].isdecimal():
            self.tokens.pop()
            return lambda _: Fraction(token) if "." in token else int(token)
        name = self.name()
        return lambda scope: look_up(name, scope)

    def minus(self) -> Expression:
        operand = self.operand()
        return lambda scope: -number(operand(scope))

    def negation(self) -> Expression:
        operand = self.expression(BINARY["and"][0])
        return lambda scope: not truth(operand(scope))

    def let(self) -> Expression:
        name = self.name()
        self.expect("=")
        value, body = self.until("in"), self.expression()
        return lambda scope: body(bind(name, value, scope))

    def choice(self) -> Expression:
        condition, yes, no = self.until("then"), self.until("else"), self.expression()
        return lambda scope: (yes if truth(condition(scope)) else no)(scope)

    def function(self) -> Expression:
        self.expect("(")
        parameters = self.listed(self.name)
        self.expect("=>")
        return Function(parameters, self.expression())
