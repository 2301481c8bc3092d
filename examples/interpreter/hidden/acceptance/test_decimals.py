from fractions import Fraction

from acceptance import Acceptance


class Decimals(Acceptance):
    def test_values(self) -> None:
        self.assert_values(
            {
                "0.1 + 0.2 == 0.3": True,
                "0.25 * 2": Fraction(1, 2),
                "1.0 / 3": Fraction(1, 3),
                "7 / 2.0": Fraction(7, 2),
                "7 / 2": 3,
                "-1.5 < 1": True,
            }
        )

    def test_errors(self) -> None:
        self.assert_errors(
            "1.",
            "1.2.3",
            "1.5 / 0.0",
        )
