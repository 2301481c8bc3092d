use super::*;
use crate::{Links, Measures, Suite};

const SOURCE: &str =
    "# caf\u{e9}\ndef gr\u{f6}sse(a):\n    if a and \\\n        '\u{e9}':\n        return 1\n";

fn scores(bytes: &[u8]) -> Vec<[u32; 3]> {
    let tree = Tree::parse(Language::Python, bytes);
    assert!(!tree.has_errors());
    let functions = Measures::of(&tree).functions.into_iter();
    functions
        .map(|it| [it.line, it.lines, it.complexity])
        .collect()
}

fn noise(length: usize) -> Vec<u8> {
    (0..length)
        .map(|at| xxhash_rust::xxh3::xxh3_64(&at.to_le_bytes()) as u8)
        .collect()
}

fn unmeasured(language: Language, bytes: &[u8]) -> Option<Unmeasured> {
    Tree::parse(language, bytes).unmeasured()
}

#[test]
fn a_file_measures_the_same_however_it_was_saved() {
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        let marked = format!("\u{feff}{SOURCE}");
        marked.encode_utf16().flat_map(unit).collect::<Vec<_>>()
    };
    let saved = [
        SOURCE.into(),
        SOURCE.replace('\n', "\r\n").into(),
        SOURCE.replace('\n', "\r").into(),
        format!("\u{feff}{SOURCE}").into(),
        format!("\0{SOURCE}\0\0\0").replacen('\0', " \0", 1).into(),
        SOURCE.chars().map(|latin1| latin1 as u8).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for bytes in saved {
        assert_eq!(scores(&bytes), [[2, 3, 3]], "{bytes:?}");
    }
}

#[test]
fn a_carriage_return_ends_a_comment_only_where_the_compiler_says_so() {
    let tree = Tree::parse(Language::Rust, b"// \r /*\nfn f() {}\n// \r */\n");
    assert_eq!(Measures::of(&tree).functions.len(), 1);
}

#[test]
fn a_binary_file_is_told_from_source_that_holds_one() {
    for language in Language::ALL.into_iter().filter(|it| it.markup().is_none()) {
        for start in [&b"G@\0"[..], b"/G", b"#\n", b"'"] {
            let bytes = [start, &noise(4000)].concat();
            assert_eq!(
                unmeasured(language, &bytes),
                Some(Unmeasured::Binary),
                "{language:?}"
            );
        }
    }
    let blob: Vec<_> = noise(4000)
        .into_iter()
        .filter(|&byte| byte != b'/')
        .collect();
    let source = [
        b"/*",
        &*blob,
        b"*/ function f() { a || b } export type * from 'a'",
    ]
    .concat();
    let tree = Tree::parse(Language::TypeScript, &source);
    assert_eq!(Measures::of(&tree).functions[0].complexity, 2);
}

#[test]
fn files_past_the_limits_say_so() {
    let large = vec![b'\n'; MAX_BYTES + 1];
    assert_eq!(unmeasured(Language::Go, &large), Some(Unmeasured::TooLarge));
    let deep = ["(", "1", ")"]
        .map(|part| part.repeat(MAX_DEPTH as usize))
        .concat();
    assert_eq!(
        unmeasured(Language::Python, deep.as_bytes()),
        Some(Unmeasured::TooDeep)
    );
    let backtracking = "/* ".repeat(100_000);
    assert_eq!(
        unmeasured(Language::JavaScript, backtracking.as_bytes()),
        Some(Unmeasured::TooTangled)
    );
}

#[test]
fn deep_nesting_needs_no_deep_stack() {
    let depth = MAX_DEPTH as usize / 4;
    let source = format!(
        "function f() {{ {} {} }}",
        "if (a) {".repeat(depth),
        "}".repeat(depth)
    );
    let measure = move || {
        let tree = Tree::parse(Language::JavaScript, source.as_bytes());
        (Measures::of(&tree), Links::of(&tree), Suite::of(&tree)).0
    };
    let thread = std::thread::Builder::new()
        .stack_size(128 << 10)
        .spawn(measure);
    let measures = thread.unwrap().join().unwrap();
    assert_eq!(measures.functions[0].complexity as usize, depth + 1);
}

#[test]
fn valid_code_that_a_grammar_rejects_is_repaired() {
    let sources = [
        (Language::TypeScript, "class A<in B, out C, in out D> {}"),
        (
            Language::Tsx,
            "interface A {\n  <T>(a: T): T\n  /** Doc. */\n  <T>(): T\n}",
        ),
        (Language::TypeScript, "type A = `\\`${B}\\``"),
        (Language::TypeScript, "const a = b\n  < c"),
        (
            Language::TypeScript,
            "function f(a: import('b').C[]): G<import('b').D<E>> {}",
        ),
        (
            Language::TypeScript,
            "const a = await original<typeof import('b')>();",
        ),
        (
            Language::TypeScript,
            "const a = await original<\n  typeof import('b')\n>();",
        ),
        (Language::JavaScript, "const a = <b class=\"c\" in={d} />;"),
        (Language::JavaScript, "const a = <b>c & d</b>;"),
        (Language::Tsx, "const a = <b href=\"?c&d=e\">Q&A</b>;"),
        (
            Language::Go,
            "package a\nvar b = f(new(\"c\"), new([]int), new(g(1) + 2), new(T{}))\n",
        ),
        (
            Language::Go,
            "package a\nfunc (l *List[T]) Map[U ~[]int](f func(T) U) {}\n",
        ),
        (
            Language::Python,
            "def f[T = int](a = [1]):\n    b = (a + # c\n  1)\n    return b\n",
        ),
    ];
    for (language, source) in sources {
        assert!(
            !Tree::parse(language, source.as_bytes()).has_errors(),
            "{source}"
        );
    }
}
