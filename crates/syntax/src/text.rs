//! Bytes to text.

use std::borrow::Cow;

/// Reads UTF-8, or what a byte-order mark names. Other bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
