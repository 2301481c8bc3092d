use serde_json::json;

use super::*;

fn lines(matcher: &Matcher, language: Language, source: &str) -> Vec<u32> {
    assert!(matcher.may_match(source));
    let found = matcher.occurrences(&Tree::parse(language, source.as_bytes()).into());
    found.iter().map(|occurrence| occurrence.line).collect()
}

#[test]
fn patterns_match_code_and_not_comments_or_strings() {
    use Language::*;
    let cases: [(_, _, _, &[u32]); _] = [
        (
            Python,
            "print($$$A)",
            "print(1)\n# print(2)\nx = 'print(3)'\nprint()",
            &[1, 4],
        ),
        (Python, "import $A", "import os\nfrom a import b", &[1]),
        (
            TypeScript,
            "console.log($$$)",
            "console\n.log(1, 2);\nconsole.warn(1)",
            &[1],
        ),
        (Tsx, "$A as any", "f(x as any)\ny as string", &[1]),
        (JavaScript, "$($A)", "$('a')\nf('a')", &[1]),
        (
            Go,
            "fmt.Println($A)",
            "func f() {\nfmt.Println(a)\nfmt.Print(a) }",
            &[2],
        ),
        (
            Rust,
            "$A.unwrap()",
            "fn f() { a.unwrap();\nassert!(b.unwrap()); }",
            &[1, 2],
        ),
        (
            Rust,
            "dbg!($$$)",
            "fn f() { dbg!(a);\ndbg![a => b];\nlog!(a); }",
            &[1, 2],
        ),
        (
            Rust,
            "unsafe { $$$ }",
            "fn f() {\nunsafe { a(); b() } }",
            &[2],
        ),
    ];
    for (language, pattern, source, expected) in cases {
        let matcher = Matcher::new(Some(pattern), None, language).expect(pattern);
        assert_eq!(lines(&matcher, language, source), expected, "{pattern}");
    }
}

#[test]
fn a_rule_looks_at_the_surroundings() {
    let rule =
        json!({ "pattern": "await $A", "inside": { "kind": "for_in_statement", "stopBy": "end" } });
    let matcher = Matcher::new(None, Some(&rule), Language::TypeScript).unwrap();
    let source = "await a;\nfor (x of y) {\nawait b }";
    assert_eq!(lines(&matcher, Language::TypeScript, source), [3]);
}

#[test]
fn what_could_never_match_is_invalid() {
    for pattern in ["", "print(", "f(a", "$A", "$$$", "a b c ) (", "a()\nb()"] {
        assert!(validate(Some(pattern), None, None).is_err(), "{pattern}");
    }
    for rule in [
        json!({ "kind": "no_such" }),
        json!({ "patern": "a" }),
        json!({ "kind": "identifier", "regex": "(" }),
    ] {
        assert!(validate(None, Some(&rule), None).is_err(), "{rule}");
    }
}
