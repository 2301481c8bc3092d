from acceptance import Acceptance


class Arithmetic(Acceptance):
    def test_values(self) -> None:
        self.assert_values(
            {
                "2 + 3 * 4": 14,
                "(2 + 3) * 4": 20,
                "100 / 10 / 5": 2,
                "10 - 3 - 2": 5,
                "-7 / 2": -4,
                "-7 % 3": 2,
                "2 - -3": 5,
                "9007199254740993 * 1": 9007199254740993,
            }
        )

    def test_errors(self) -> None:
        self.assert_errors(
            "1 / 0",
            "1 % 0",
            "(1",
            "1)",
            "1 +",
            "",
            "1 2",
            "1 $ 2",
        )
