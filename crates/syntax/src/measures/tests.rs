use super::Measures;
use crate::Language::{self, *};
use crate::Tree;

fn measure(language: Language, source: &str) -> Measures {
    Measures::of(&Tree::parse(language, source.as_bytes()))
}

/// Checks the name and complexity of every production function.
fn assert_scores(cases: &[(Language, &str, &str)]) {
    let scores = |&(language, source, _): &(Language, &str, &str)| {
        let functions = measure(language, source).functions.into_iter();
        let production = functions.filter(|it| !it.test_only);
        let scores: Vec<_> = production
            .map(|it| format!("{}={}", it.name, it.complexity))
            .collect();
        scores.join(" ")
    };
    let found: Vec<_> = cases.iter().map(scores).collect();
    assert_eq!(found, cases.iter().map(|it| it.2).collect::<Vec<_>>());
}

#[test]
fn names_keep_types_traits_and_callbacks_apart() {
    assert_scores(&[
        (
            Rust,
            "mod m { impl<T> A<T> { fn f() {} } impl From<u8> for A { fn f() {} } }",
            "m::A::f=1 m::<A as From<u8>>::f=1",
        ),
        (
            Go,
            "func (a *A[T]) f() {}\nfunc (b B) f() {}\nvar g = func() {}\n",
            "A.f=1 B.f=1 g=1",
        ),
        (
            Python,
            "class A:\n def f(s):\n  def g(): pass\n",
            "A.f=1 A.f.g=1",
        ),
        (
            TypeScript,
            "const o = { 'a': () => {}, b() {} }; class C { c = () => {} }",
            "o.a=1 o.b=1 C.c=1",
        ),
        (
            JavaScript,
            "app.get('/x', () => rows.map(function () {}))",
            "get(/x)=1 get(/x).map(…)=1",
        ),
    ]);
}

#[test]
fn no_place_hides_a_decision() {
    assert_scores(&[
        (
            Python,
            "if a: pass\nclass A:\n x = a or b\n",
            "<top level>=2 A=2",
        ),
        (Python, "f = lambda: a or b", "f=2"),
        (
            Python,
            "def f(g=lambda: a or b): assert (lambda: a and b)()",
            "f=2 f.<anonymous>=2 f.<anonymous>=2",
        ),
        (Python, "def f():\n f'{a or b}'\n", "f=2"),
        (Rust, "static S: L = L::new(|| a && b);", "S::new(…)=2"),
        (
            Rust,
            "const C: u8 = if A { 1 } else { 2 };",
            "<top level>=2",
        ),
        (
            Rust,
            "macro_rules! m { ($a:expr) => { if $a || b { $(for x in $a {})* } } }",
            "m=4",
        ),
        (
            Rust,
            "macro_rules! m { () => { impl A for B { fn $f(&self) { while a {} } } } }",
            "m=1 m::$f=2",
        ),
        (
            Rust,
            "fn f() { select! { a = b, if c => { let Some(x) = y else { return }; g(|| &&x) } } }",
            "f=3",
        ),
        (
            Rust,
            "fn f() { m!(@ match a { 1 => b, 2 => c, _ => d }); }",
            "f=2",
        ),
        (
            Rust,
            "fn f() { m!(@ match a { 1 => { b; c } 2 => c, _ => d }); }",
            "f=3",
        ),
        (
            Rust,
            "cfg_if! { if #[cfg(a)] { fn f() { loop {} } } else { fn f() {} } }",
            "f=2 f=1",
        ),
        (
            Rust,
            "fn f() { m!(m!(m!(m!(m!(m!(m!(m!(m!(m!(a && b)))))))))); }",
            "f=2",
        ),
        (Rust, "fn f() { // \0\n if a {} }", "f=2"),
        (
            Go,
            "func f() { go func() { select { case <-a: default: } }() }\n",
            "f=2",
        ),
        (
            JavaScript,
            "class A { @d(a || b) [c || d]() {} }",
            "<top level>=3 A.[c||d]=1",
        ),
    ]);
}

#[test]
fn only_what_no_production_build_holds_is_test_code() {
    let only_in_tests = [
        "cfg(test)",
        "cfg(all(unix, test,))",
        "cfg(any(test))",
        "cfg(not(not(test)))",
        "test",
        "tokio::test(flavor = \"a\")",
    ];
    let in_production = [
        "cfg(not(test))",
        "cfg(any(test, unix))",
        "cfg(feature = \"test\")",
        "cfg(all(not(test), a))",
        "cfg_attr(test, inline)",
        "doc = \"test\"",
        "cfg(/* test */ unix)",
        "allow(test)",
    ];
    for attribute in only_in_tests.into_iter().chain(in_production) {
        let measures = measure(
            Rust,
            &format!("#[{attribute}] // a\n#[inline] fn f() {{}} fn g() {{}}"),
        );
        let test_only = only_in_tests.contains(&attribute);
        let flags: Vec<_> = measures.functions.iter().map(|it| it.test_only).collect();
        assert_eq!(flags, [test_only, false], "{attribute}");
        assert_eq!(measures.lines, 2 - u32::from(test_only), "{attribute}");
    }
    assert_scores(&[
        (
            Rust,
            "mod t { #![cfg(test)] fn f() {} } fn g() { #[cfg(test)] if a {} }",
            "g=1",
        ),
        (
            Rust,
            "proptest! { #[test] fn f(a in b) { if a {} } fn g(a in b) {} }",
            "g=1",
        ),
    ]);
}

#[test]
fn branches_in_a_parse_error_still_count() {
    let sources = [
        (
            Rust,
            "fn broken( {{ (\nfn f() { if a {} while b {} for c in d {} }",
        ),
        (
            Python,
            "def broken(:\n (\ndef f():\n if a: pass\n while b: pass\n for c in d: pass\n",
        ),
        (
            TypeScript,
            "function broken( {{ (\nfunction f() { if (a) {} while (b) {} for (c of d) {} }",
        ),
        (
            Go,
            "func broken( {{ (\nfunc f() { if a {}; for b {}; for c {} }\n",
        ),
    ];
    for (language, source) in sources {
        let measures = measure(language, source);
        let counted: u32 = measures.functions.iter().map(|it| it.complexity - 1).sum();
        assert_eq!(counted + measures.unparsed.len() as u32, 3, "{source}");
    }
}

#[test]
fn layout_changes_no_size() {
    let layouts = [
        (
            Rust,
            3,
            "fn f() { match a { A => return b(), } }",
            "/// Doc.\nfn f() {\nmatch a { | A => { return b(); } } ;}",
        ),
        (
            Rust,
            2,
            "fn f() { g(|x| x + 1); }",
            "fn f() { g(|x| { x + 1 },) }",
        ),
        (
            Rust,
            1,
            "use a::{b, c}; #[derive(A, B)] struct S;",
            "use a::b; use a::c; #[derive(A)] #[derive(B)] struct S;",
        ),
        (
            Python,
            3,
            "def f(a):\n x = 'ab'; y = 1, 2",
            "def f(\n a,\n):\n '''Doc.'''\n x = (\"a\"\n \"b\")\n y = \\\n (1, 2,)",
        ),
        (
            TypeScript,
            3,
            "if (a) b(); f(x => x)",
            "if (a) { b(); };\nf((x) => { return x; },);",
        ),
        (
            TypeScript,
            2,
            "export const a = 1, b = { c: 2 }",
            "export const a = 1; export const b = { 'c': 2, };",
        ),
        (
            Tsx,
            3,
            "x = <a>b {c} <d/></a>",
            "x = (<a>\nb{' '}\n{c}\n<d></d>\n</a>);",
        ),
        (
            Go,
            5,
            "package p\nvar a = 1\nvar b = 2\nfunc f() { g() }\n",
            "package p\nvar (\na = 1\nb = 2\n)\nfunc f() {\ng();\n}\n",
        ),
    ];
    for (language, lines, one, other) in layouts {
        let found = [one, other].map(|source| measure(language, source).lines);
        assert_eq!(found, [lines; 2], "{one}");
    }
}

#[test]
fn a_long_statement_is_many_lines_and_callbacks_count_for_their_function() {
    assert!(measure(Python, &format!("x = [{}]", "1, ".repeat(1000))).lines > 100);
    let source = "function f() { a(() => { b(); c() }); const g = () => { d(); e() } }";
    assert_eq!(measure(JavaScript, source).functions[0].lines, 5);
}

#[test]
fn members_are_distinct_names() {
    let cases = [
        (
            Python,
            "class A:\n x: int\n def __init__(self):\n  self.x, self.y = v = 1, 2\n  o.z = 1\n  def g(): pass\n",
            "A=3",
        ),
        (
            Python,
            "class E(enum.IntEnum):\n A = 1\n def f(self): pass",
            "E=1",
        ),
        (
            TypeScript,
            "class A { x = { m() {} }; constructor(private y, z) { this.w = 1 } get p() {} set p(v) {} }",
            "A=4",
        ),
        (
            TypeScript,
            "interface I { a: { b: 1 }; f(): void; f(x): void } type T = { c: 1 }",
            "I=2 T=1",
        ),
        (JavaScript, "const A = class { f() { this.x = 1 } }", "A=2"),
        (
            Rust,
            "struct A(u8, u8); impl A { fn f() { fn g() {} } m! { fn h() {} } #[cfg(test)] fn t() {} } impl T for A { fn i() {} }",
            "A=4",
        ),
        (
            Rust,
            "enum E { A { x: u8 }, B(u8) } impl E { fn f() {} } impl a::B { fn g() {} }",
            "E=1 a::B=1",
        ),
        (
            Go,
            "func (a *A) f() {}\ntype A struct { x, y int; B; z struct { w int } }\n",
            "A=5",
        ),
    ];
    for (language, source, expected) in cases {
        let parts = measure(language, source).types.into_iter();
        let found: Vec<_> = parts
            .map(|it| format!("{}={}", it.name, it.members.len()))
            .collect();
        assert_eq!(found.join(" "), expected, "{source}");
    }
}

#[test]
fn silencers_are_directives_and_not_talk_of_them() {
    let cases = [
        (
            Python,
            "a = 1  #type:ignore[x] # NOQA\n# avoid noqa here\nb = '# noqa'",
            "type: ignore/x, noqa/",
        ),
        (
            TypeScript,
            "// any value\n/* eslint-disable-next-line */ let a: any[] = b as any, any = 1",
            "eslint-disable-next-line/, any/, any/",
        ),
        (
            Rust,
            "#![allow(a::b, c, reason = \"d, e\")] #[cfg_attr(unix, expect(f))] fn allow() {}",
            "#!allow/a::b, #!allow/c, expect/f",
        ),
        (Go, "func f() {} //nolint:errcheck\n", "nolint/errcheck"),
        (
            Python,
            "a = 1  # noqa: F401, E501 for now\nb = 2  # noqa since it is old",
            "noqa/F401, noqa/E501, noqa/",
        ),
        (
            JavaScript,
            "f() // eslint-disable-line no-console, eqeqeq -- why",
            "eslint-disable-line/no-console, eslint-disable-line/eqeqeq",
        ),
        (TypeScript, "// @ts-ignore: wrong types\nf()", "@ts-ignore/"),
    ];
    for (language, source, expected) in cases {
        let found = measure(language, source).silencers.into_iter();
        assert_eq!(
            found
                .map(|it| format!("{}/{}", it.what, it.check))
                .collect::<Vec<_>>()
                .join(", "),
            expected
        );
    }
}
