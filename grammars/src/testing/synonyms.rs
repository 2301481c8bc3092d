//! Spellings of one value that linters and fixes for other platforms swap for each other.

use super::Table;
use crate::Family;

/// Each is a pattern and what it comes to, both written as Python expressions over `a`, `b` and
/// `c`. A name in a pattern stands for that name, from whichever module.
pub fn synonyms(family: Family) -> Table<&'static str> {
    match family {
        Family::EcmaScript => JAVASCRIPT,
        Family::Go => GO,
        Family::Python => PYTHON,
        Family::Rust => RUST,
    }
}

#[rustfmt::skip]
const JAVASCRIPT: Table<&str> = &[
    ("'utf8'", "'utf-8'"),
    ("readFileSync(a, b)", "file(a, b)"),
    ("readFile(a, b)", "file(a, b)"),
    (r"a.replace('\r\n', '\n')", "a"),
    (r"a.replace(r'\r\n', '\n')", "a"),
    (r"a.replaceAll('\r\n', '\n')", "a"),
    ("a.at(b)", "a[b]"),
    ("a.sort()", "sorted(a)"),
    ("a.toSorted()", "sorted(a)"),
    ("a.toReversed()", "a.reverse()"),
    ("[*a]", "a"),
    ("Array.from(a)", "a"),
    ("parseInt(a, 10)", "whole(a)"),
    ("parseInt(a)", "whole(a)"),
    ("Number.parseInt(a, 10)", "whole(a)"),
    ("Number.parseInt(a)", "whole(a)"),
];

#[rustfmt::skip]
const PYTHON: Table<&str> = &[
    ("a.read_text()", "file(a)"),
    ("a.read_text(encoding='utf-8')", "file(a)"),
    ("a.write_text(b, encoding='utf-8')", "a.write_text(b)"),
    ("open(a)", "opened(a)"),
    ("open(a, 'r')", "opened(a)"),
    ("open(a, encoding='utf-8')", "opened(a)"),
    ("open(a, 'r', encoding='utf-8')", "opened(a)"),
    ("a.open()", "opened(a)"),
    ("a.open(encoding='utf-8')", "opened(a)"),
    ("opened(a).read()", "file(a)"),
    ("json.load(opened(a))", "from_json(file(a))"),
    ("json.loads(a)", "from_json(a)"),
    ("a.as_posix()", "text(a)"),
    ("a.dict()", "a.model_dump()"),
    ("asyncio.wait_for(a, timeout=b)", "a"),
    ("asyncio.wait_for(a, b)", "a"),
    ("next(iter(a))", "a[0]"),
    ("arguments(a).args", "arguments(a)[0]"),
    ("arguments(a).kwargs", "arguments(a)[1]"),
];

#[rustfmt::skip]
const GO: Table<&str> = &[
    ("context.Background()", "any_context()"),
    ("context.TODO()", "any_context()"),
    ("context.Context()", "any_context()"),
];

#[rustfmt::skip]
const RUST: Table<&str> = &[
    ("a.first()", "a.get(0)"),
    ("Duration.from_mins(a)", "milliseconds(a * 60000)"),
    ("Duration.from_secs(a)", "milliseconds(a * 1000)"),
    ("Duration.from_millis(a)", "milliseconds(a)"),
];
