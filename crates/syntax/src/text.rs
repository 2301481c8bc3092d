//! Bytes to text.

use std::borrow::Cow;

use sprag_grammars::Language;

/// Reads UTF-8, or what a byte-order mark names. Other bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Source as its compiler sees it, with `\n` for every line end.
pub(crate) fn source(language: Language, bytes: &[u8]) -> String {
    let text = decode(bytes);
    if !text.contains('\r') {
        return text.into_owned();
    }
    let text = text.replace("\r\n", "\n");
    // Where a lone CR ends no line, it must not end a comment either.
    match language.roles().cr_ends_line || !text.contains('\n') {
        true => text.replace('\r', "\n"),
        false => text,
    }
}
