//! File names as text.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// Spells each byte that is not UTF-8 as `\xNN`, so that different names stay different.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes)
        && memchr::memchr(b'\\', bytes).is_none()
    {
        return text.into();
    }
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text += &chunk.valid().replace(r"\x", r"\x5cx");
        text += &chunk.invalid().escape_ascii().to_string();
    }
    text.into()
}

/// With each letter and its accents as one character, if that is not how `text` has them.
pub fn composed(text: &str) -> Option<String> {
    let is_composed = text.is_ascii() || unicode_normalization::is_nfc(text);
    (!is_composed).then(|| text.nfc().collect())
}

#[cfg(test)]
mod tests {
    use super::text;

    #[test]
    fn different_names_stay_different() {
        assert_eq!(text("café 1.py".as_bytes()), "café 1.py");
        assert_eq!(text(b"caf\xe9.py"), r"caf\xe9.py");
        assert_eq!(text(br"caf\xe9.py"), r"caf\x5cxe9.py");
    }
}
