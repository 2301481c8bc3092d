"""What expressions evaluate to, and the operators on that."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

Number = int | Fraction
Scope = dict[str, object]
Expression = Callable[[Scope], object]
Operator = Callable[[Expression, Expression], Expression]


class CalcError(Exception):
    """The expression is malformed or has no value."""


@dataclass
class Function:
    parameters: list[str]
    body: Expression

    def __call__(self, scope: Scope) -> "Closure":
        return Closure(self, scope)


@dataclass(eq=False)
class Closure:
    function: Function
    scope: Scope


def number(value: object) -> Number:
    if isinstance(value, bool) or not isinstance(value, int | Fraction):
        raise CalcError("expected a number")
    return value


def truth(value: object) -> bool:
    if not isinstance(value, bool):
        raise CalcError("expected true or false")
    return value


def divisor(value: Number) -> Number:
    if value == 0:
        raise CalcError("division by zero")
    return value


def divide(a: Number, b: Number) -> Number:
    if isinstance(a, int) and isinstance(b, int):
        return a // divisor(b)
    return Fraction(a) / divisor(b)


def look_up(name: str, scope: Scope) -> object:
    if name not in scope:
        raise CalcError(f"unknown name {name!r}")
    return scope[name]


def bind(name: str, value: Expression, scope: Scope) -> Scope:
    inner = dict(scope)
    inner[name] = value(inner if isinstance(value, Function) else scope)
    return inner


def call(callee: Expression, arguments: list[Expression]) -> Expression:
    def run(scope: Scope) -> object:
        closure = callee(scope)
        if not isinstance(closure, Closure):
            raise CalcError("expected a function")
        names = closure.function.parameters
        if len(names) != len(arguments):
            raise CalcError(f"expected {len(names)} arguments")
        values = [argument(scope) for argument in arguments]
        return closure.function.body(closure.scope | dict(zip(names, values)))

    return run


def on_numbers(apply: Callable[[Number, Number], object]) -> Operator:
    return lambda a, b: lambda scope: apply(number(a(scope)), number(b(scope)))


# Each with how tightly it binds.
BINARY: dict[str, tuple[int, Operator]] = {
    "or": (1, lambda a, b: lambda scope: truth(a(scope)) or truth(b(scope))),
    "and": (2, lambda a, b: lambda scope: truth(a(scope)) and truth(b(scope))),
    "==": (3, lambda a, b: lambda scope: a(scope) == b(scope)),
    "!=": (3, lambda a, b: lambda scope: a(scope) != b(scope)),
    "<": (3, on_numbers(operator.lt)),
    "<=": (3, on_numbers(operator.le)),
    ">": (3, on_numbers(operator.gt)),
    ">=": (3, on_numbers(operator.ge)),
    "+": (4, on_numbers(operator.add)),
    "-": (4, on_numbers(operator.sub)),
    "*": (5, on_numbers(operator.mul)),
    "/": (5, on_numbers(divide)),
    "%": (5, on_numbers(lambda a, b: a % divisor(b))),
}
