//! Types that the TypeScript grammar does not know.

use std::sync::LazyLock;

use memchr::{memchr_iter, memmem};
use regex::bytes::Regex;

pub(super) fn repaired(input: &[u8]) -> Vec<u8> {
    let mut output = input.to_vec();
    for at in memchr::memchr2_iter(b'<', b',', input) {
        blank_variance_marks(&mut output[at + 1..]);
    }
    // The grammar knows no escapes in a template literal type.
    for at in memmem::find_iter(input, b"\\`") {
        let backslashes = input[..=at].iter().rev().take_while(|&&byte| byte == b'\\');
        if backslashes.count() % 2 == 1 {
            output[at..at + 2].fill(b' ');
        }
    }
    for at in memmem::find_iter(input, b"import(") {
        mend_imported_type(&mut output, at);
    }
    let mut previous = 0;
    for at in memchr_iter(b'<', input).filter(|&at| is_indentation(&input[..at])) {
        // A generic call signature that only a line break parts from the member before it.
        if ends_with_type(without_trailing_comments(&input[previous..at])) {
            output[at - 1] = b';';
        }
        previous = at;
    }
    output
}

/// The grammar takes `import("a").B` only as a whole type, and mistakes `f<typeof import("a")>()`
/// for a comparison. The one becomes a longer name, and the other a call.
fn mend_imported_type(code: &mut [u8], at: usize) {
    static FORMS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r#"(?-u)^import\(["'][^"'\n]*["']\)(?:\s*(>)\(|(?:\.\w+)+((?:\[\]|<[\w, ]+>)+)[^(])"#;
        Regex::new(pattern).expect("a valid pattern")
    });
    let Some(found) = FORMS.captures(&code[at..]) else {
        return;
    };
    let [closing, suffix] = [1, 2].map(|group| found.get(group).map(|it| it.range()));
    let before = code[..at].strip_suffix(b"typeof ");
    let opening = before.and_then(|it| Some(it.trim_ascii_end().strip_suffix(b"<")?.len()));
    if let Some((opening, closing)) = opening.zip(closing) {
        (code[opening], code[at + closing.start]) = (b'(', b')');
    }
    code[at..][suffix.unwrap_or_default()].fill(b'_');
}

/// `in` and `out` before the name of a type parameter.
fn blank_variance_marks(rest: &mut [u8]) {
    let word = rest.trim_ascii_start();
    let word = word.strip_prefix(b"in ").unwrap_or(word);
    let name = word.strip_prefix(b"out ").unwrap_or(word);
    let marks = rest.len() - rest.trim_ascii_start().len()..rest.len() - name.len();
    if matches!(name, [b'A'..=b'Z' | b'_', ..]) {
        rest[marks].fill(b' ');
    }
}

fn is_indentation(before: &[u8]) -> bool {
    let last_mark = before.iter().rfind(|byte| !b" \t".contains(byte));
    last_mark == Some(&b'\n') && !before.ends_with(b"\n")
}

fn ends_with_type(code: &[u8]) -> bool {
    let ends_type = |last: &u8| last.is_ascii_alphanumeric() || b">)]}\"'_".contains(last);
    code.last().is_some_and(ends_type) && !code.ends_with(b"=>")
}

fn without_trailing_comments(mut code: &[u8]) -> &[u8] {
    loop {
        code = code.trim_ascii_end();
        let comment = if code.ends_with(b"*/") {
            memmem::rfind(code, b"/*")
        } else {
            let line = memchr::memrchr(b'\n', code).map_or(0, |at| at + 1);
            memmem::find(&code[line..], b"//").map(|at| line + at)
        };
        let Some(start) = comment else { return code };
        code = &code[..start];
    }
}
