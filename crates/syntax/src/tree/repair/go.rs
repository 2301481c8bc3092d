//! Go that is newer than its grammar: `new` of a value, and methods with type parameters.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem;
use regex::bytes::Regex;

pub(super) fn repaired(input: &[u8]) -> Vec<u8> {
    let mut output = input.to_vec();
    for at in memmem::find_iter(input, b"new(") {
        if !is_new_of_a_type(&input[at..]) {
            // Any other function may be given a value.
            output[at] = b'_';
        }
    }
    for at in memmem::find_iter(input, b"\nfunc (") {
        if let Some(parameters) = type_parameters(&input[at..]) {
            output[at..][parameters].fill(b' ');
        }
    }
    output
}

/// A lone variable counts as a type, since the grammar takes it for one.
fn is_new_of_a_type(call: &[u8]) -> bool {
    static FORM: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?x-u) ^new\(
            (?: \* | \[[\w.]*\] | map\[[\w.*]+\] | (?:<-)?chan\s )*
            (?: [A-Za-z_]\w* (?:\.\w+)? (?:\[[A-Za-z_*\[][\w.,\s*\[\]]*\])?
              | (?:struct|interface) \s? \{[^{}]*\}
              | func\([^{\n]* )
            \)";
        Regex::new(pattern).expect("a valid pattern")
    });
    FORM.is_match(call) && !call.starts_with(b"new(true)") && !call.starts_with(b"new(false)")
}

/// The brackets between a method's name and its parameters.
fn type_parameters(method: &[u8]) -> Option<Range<usize>> {
    let name = memchr::memchr(b')', method)?;
    let start = name + memchr::memchr2(b'[', b'(', &method[name..])?;
    let line = method[start..].split(|&byte| byte == b'\n').next()?;
    let length = memmem::find(line, b"](").filter(|_| line.starts_with(b"["))?;
    Some(start..start + length + 1)
}
