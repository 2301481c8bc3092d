from acceptance import Acceptance


class Functions(Acceptance):
    def test_values(self) -> None:
        self.assert_values(
            {
                "(fn(a, b) => a - b)(5, 3)": 2,
                "let add = fn(a) => fn(b) => a + b in add(1)(2)": 3,
                "let x = 1 in let f = fn(y) => x + y in let x = 10 in f(0)": 1,
                "let f = fn(n) => if n == 0 then 1 else n * f(n - 1) in f(5)": 120,
                "let f = fn(x) => x in -f(2) * 3": -6,
            }
        )

    def test_errors(self) -> None:
        self.assert_errors(
            "1(2)",
            "(fn(a) => a)(1, 2)",
            "(fn(a, b) => a)(1)",
            "(fn(a) => a) + 1",
        )
