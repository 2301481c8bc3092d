from acceptance import Acceptance


class Conditions(Acceptance):
    def test_values(self) -> None:
        self.assert_values(
            {
                "1 + 1 == 2": True,
                "1 != 1": False,
                "1 < 2 and 2 <= 2 and 3 > 2 and 3 >= 3": True,
                "not 1 > 2": True,
                "true or false and false": True,
                "not true or true": True,
                "false and 1 / 0 == 1": False,
                "true or 1 / 0 == 1": True,
                "if 1 < 2 then 10 else 1 / 0": 10,
            }
        )

    def test_errors(self) -> None:
        self.assert_errors(
            "true + 1",
            "-true",
            "true < false",
            "not 1",
            "1 and true",
            "if 1 then 2 else 3",
            "if true then 1",
        )
