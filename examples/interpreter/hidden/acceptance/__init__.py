"""The hidden acceptance tests, one module for each round."""

import unittest

from calc import CalcError, evaluate


class Acceptance(unittest.TestCase):
    def assert_values(self, cases: dict[str, object]) -> None:
        for source, expected in cases.items():
            with self.subTest(source):
                value = evaluate(source)
                self.assertEqual((value, type(value)), (expected, type(expected)))

    def assert_errors(self, *sources: str) -> None:
        for source in sources:
            with self.subTest(source), self.assertRaises(CalcError):
                evaluate(source)
