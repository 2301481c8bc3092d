import unittest

from calc import CalcError, evaluate


class Sums(unittest.TestCase):
    def test_goes_from_left_to_right(self) -> None:
        self.assertEqual(evaluate("10 - 3 - 2 + 1"), 6)

    def test_large_numbers_stay_exact(self) -> None:
        self.assertEqual(evaluate("9007199254740992 + 1"), 9007199254740993)

    def test_rejects_a_stray_character(self) -> None:
        for source in ["1 $ 2", "1.", "1.2.3", "1 2"]:
            with self.assertRaises(CalcError):
                evaluate(source)

    def test_rejects_an_unfinished_expression(self) -> None:
        for source in ["", "1 +"]:
            with self.assertRaises(CalcError):
                evaluate(source)
