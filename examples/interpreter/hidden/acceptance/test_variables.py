from acceptance import Acceptance


class Variables(Acceptance):
    def test_values(self) -> None:
        self.assert_values(
            {
                "let x = 2 in x * x + 1": 5,
                "let x = 1 in let x = x + 1 in x": 2,
                "let x = 1 in (let x = 5 in x) + x": 6,
                "let a = let b = 2 in b in a": 2,
                "let inner_2 = 3 in inner_2": 3,
            }
        )

    def test_errors(self) -> None:
        self.assert_errors(
            "x",
            "(let x = 1 in x) + x",
            "let 1 = 2 in 3",
            "let x = 1",
        )
