//! Finds credentials in any text, and hides them.
//!
//! Only long runs of the characters of a token are looked at, so nothing needs compiling.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use sprag_grammars::credentials::*;
use xxhash_rust::xxh3::xxh3_64;

const SHORTEST: usize = 16;
/// A longer run is encoded data.
const LONGEST: usize = 2048;
/// How far before a value its name may start.
const NAME_REACH: usize = 64;
/// How much of a value shows whether it is random.
const SAMPLE: usize = 64;

/// How a credential was recognised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Evidence {
    /// It has an issuer's prefix and length.
    Format,
    PrivateKey,
    /// It is random, and stands where a credential would.
    Context,
}

#[derive(Clone, Debug, PartialEq)]
struct Secret {
    /// Such as "GitHub token".
    name: &'static str,
    evidence: Evidence,
    /// The bytes of the value.
    span: Range<usize>,
}

/// What is kept of a secret, which is too little to give it away.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Credential {
    pub name: String,
    pub evidence: Evidence,
    pub line: u32,
    /// Tells it from the others in a change. Countless values share it.
    pub digest: u32,
}

/// Those of one file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Credentials(pub Vec<Credential>);

impl Credentials {
    /// None for a binary file.
    pub fn of(text: &str) -> Self {
        if text.contains('\0') {
            return Self::default();
        }
        let (mut line, mut counted) = (1, 0);
        let keep = |Secret {
                        name,
                        evidence,
                        span,
                    }| {
            line += text[counted..span.start].matches('\n').count() as u32;
            counted = span.start;
            let value = text[span].split_whitespace().collect::<String>();
            Credential {
                name: name.to_owned(),
                evidence,
                line,
                digest: xxh3_64(value.as_bytes()) as u32,
            }
        };
        Self(find(text).into_iter().map(keep).collect())
    }
}

/// In the order of the text.
fn find(text: &str) -> Vec<Secret> {
    let mut found = private_keys(text);
    let keys = found.len();
    for run in long_runs(text.as_bytes()) {
        let is_in_key = found[..keys]
            .iter()
            .any(|key| key.span.contains(&run.start));
        if !is_in_key && run.len() <= LONGEST {
            found.extend(by_format(text, &run).or_else(|| by_context(text, &run)));
        }
    }
    found.sort_by_key(|secret| secret.span.start);
    found
}

/// `text` with stars for its credentials. Every line keeps its place and its length.
pub fn hidden(text: &str) -> Cow<'_, str> {
    let mut shown = Cow::Borrowed(text);
    for Secret { span, .. } in find(text) {
        let star = |byte: u8| if byte == b'\n' { '\n' } else { '*' };
        let stars: String = text[span.clone()].bytes().map(star).collect();
        shown.to_mut().replace_range(span, &stars);
    }
    shown
}

fn is_in_token(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'+' | b'/' | b'.' | b'~')
}

/// Looks at one byte in [`SHORTEST`] where there is no such run.
fn long_runs(bytes: &[u8]) -> Vec<Range<usize>> {
    let (mut runs, mut start) = (Vec::new(), 0);
    while let Some(window) = bytes.get(start..start + SHORTEST) {
        if let Some(gap) = window.iter().rposition(|&byte| !is_in_token(byte)) {
            start += gap + 1;
            continue;
        }
        let length = bytes[start..].iter().take_while(|&&it| is_in_token(it));
        let end = start + length.count();
        runs.push(start..end);
        start = end;
    }
    runs
}

fn by_format(text: &str, run: &Range<usize>) -> Option<Secret> {
    let bytes = text.as_bytes();
    // The `n` of an escaped line end belongs to no word.
    let starts_word = |&at: &usize| {
        at == run.start
            || matches!(bytes[at - 1], b'/' | b'.' | b'-' | b'_') && run.len() < 4 * SAMPLE
            || text[..at].ends_with("\\n")
    };
    run.clone().filter(starts_word).find_map(|at| {
        let mut formats = formats_opening(&bytes[at..])?.iter();
        formats.find_map(|format| token_at(text, at, format))
    })
}

/// Those with a prefix that has the first two of `bytes`. Most long names and paths have none.
fn formats_opening(bytes: &[u8]) -> Option<&'static Vec<&'static Format>> {
    static BY_OPENING: LazyLock<FxHashMap<&[u8], Vec<&Format>>> = LazyLock::new(|| {
        let mut all = FxHashMap::<_, Vec<_>>::default();
        for format in FORMATS {
            let openings = format.prefixes.split(' ').map(|it| &it.as_bytes()[..2]);
            for opening in FxHashSet::from_iter(openings) {
                all.entry(opening).or_default().push(format);
            }
        }
        all
    });
    BY_OPENING.get(bytes.get(..2)?)
}

/// Whether what follows a prefix is the rest of a long name after all.
fn is_a_name(value: &str) -> bool {
    let is_one_word = value.bytes().all(|it| it.is_ascii_alphanumeric());
    let is_mixed = is_jumbled(value) || is_one_word && value.contains(|c: char| c.is_ascii_digit());
    !has_random_stretch(value.as_bytes()) && (!is_mixed || is_made_of_words(value))
}

/// In a name, lower-case letters prevail.
fn has_random_stretch(run: &[u8]) -> bool {
    let unusual = |byte: &&u8| byte.is_ascii_digit() || byte.is_ascii_uppercase();
    let mut stretches = run.windows(SHORTEST);
    stretches.any(|it| it.iter().filter(unusual).count() >= SHORTEST / 2)
}

fn token_at(text: &str, start: usize, format: &Format) -> Option<Secret> {
    let mut prefixes = format.prefixes.split(' ');
    let rest = prefixes.find_map(|prefix| text[start..].strip_prefix(prefix))?;
    let belongs = |c: char| c.is_ascii_alphanumeric() || format.marks.contains(c);
    let value = rest.split(|c| !belongs(c)).next()?.trim_end_matches('.');
    let end = text.len() - rest.len() + value.len();
    (format.length.contains(&value.len()) && is_random(value) && !is_a_name(value)).then_some(
        Secret {
            name: format.name,
            evidence: Evidence::Format,
            span: start..end,
        },
    )
}

fn by_context(text: &str, run: &Range<usize>) -> Option<Secret> {
    let value = text[run.clone()].trim_end_matches('.');
    // The token in the address of a badge or a picture is meant to be seen.
    if !looks_secret(value) || is_picture(text, run.start) {
        return None;
    }
    let before = &text[text.ceil_char_boundary(run.start.saturating_sub(NAME_REACH))..run.start];
    let before = before.rsplit('\n').next()?;
    let is_in_address =
        before.contains("://") && before.ends_with(':') && text[run.end..].starts_with('@');
    (is_in_address || names_a_credential(before)).then(|| Secret {
        name: "credential",
        evidence: Evidence::Context,
        span: run.start..run.start + value.len(),
    })
}

fn looks_secret(value: &str) -> bool {
    let is_public = || PUBLIC_PREFIXES.iter().any(|it| value.starts_with(it));
    is_jumbled(value) && !is_public() && !is_made_of_words(value) && is_random(value)
}

fn is_picture(text: &str, at: usize) -> bool {
    let near = &text[text.ceil_char_boundary(at.saturating_sub(4 * NAME_REACH))..at];
    let address = near.rsplit(char::is_whitespace).next().unwrap_or_default();
    ["![", "src=\"http", "srcset=\"http"]
        .iter()
        .any(|it| address.contains(it))
}

/// Whether `before` ends as `API_KEY = "` or `Bearer ` does.
fn names_a_credential(before: &str) -> bool {
    let head = before.trim_end_matches([' ', '\t', '"', '\'', '`']);
    if !head.ends_with(['=', ':', ',', '>']) && !head.ends_with("Bearer") {
        return false;
    }
    // A type may stand between a name and its value.
    let words = head.rsplit(|c: char| !c.is_alphanumeric() && !"_-".contains(c));
    let mut words = words.filter(|word| !matches!(*word, "" | "str" | "string" | "static"));
    let name = words.next().unwrap_or_default();
    let name = name.replace(['_', '-'], "").to_lowercase();
    let holds = |words: &[&str]| words.iter().any(|word| name.contains(word));
    holds(CREDENTIAL_NAMES) && !holds(HARMLESS_NAMES)
}

/// Whether digits and letters of either case take turns more often than in any name.
fn is_jumbled(value: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let pairs = value.as_bytes().windows(2);
    let pairs = pairs.filter(|pair| pair.iter().all(u8::is_ascii_alphanumeric));
    let turns = pairs.filter(|pair| class(&pair[0]) != class(&pair[1]));
    4 * turns.count() >= value.len() && value.bytes().filter(u8::is_ascii_digit).count() > 1
}

/// Whether most of it is capitalised words, as in `costPerTokenAbove200kTokens`.
fn is_made_of_words(value: &str) -> bool {
    let tails = value.split(|c: char| c.is_ascii_uppercase()).skip(1);
    let lengths = tails.map(|it| 1 + it.bytes().take_while(u8::is_ascii_lowercase).count());
    2 * lengths.filter(|&it| it > 3).sum::<usize>() > value.len()
}

/// Whether it has none of the marks of a value that someone typed as an example.
fn is_random(value: &str) -> bool {
    let sample = value[..value.len().min(SAMPLE)].to_ascii_lowercase();
    let steps = |step: u8| {
        let follows = move |pair: &[u8]| pair[0] + step == pair[1];
        let mut stretches = sample.as_bytes().windows(6);
        stretches.any(|stretch| stretch.windows(2).all(follows))
    };
    let distinct = sample.bytes().fold(0_u128, |seen, byte| seen | 1 << byte);
    distinct.count_ones() >= 8
        && !steps(0)
        && !steps(1)
        && !MADE_UP.iter().any(|word| sample.contains(word))
}

fn private_keys(text: &str) -> Vec<Secret> {
    let heads = PRIVATE_KEY_HEADS
        .iter()
        .flat_map(|head| memmem::find_iter(text.as_bytes(), head).map(|at| (at, at + head.len())));
    let key = |(head, start): (usize, usize)| {
        let opening = text[..head].rsplit("-----").next()?;
        if !opening.starts_with("BEGIN") {
            return None;
        }
        let body = &text[start..start + text[start..].find("-----END")?];
        let mut lines = body.split(|c: char| !c.is_ascii() || !is_in_token(c as u8));
        // The first line of some kinds of key is a fixed header.
        let is_real = lines.any(|line| line.len() >= 60 && is_random(line));
        is_real.then_some(Secret {
            name: "private key",
            evidence: Evidence::PrivateKey,
            span: start..start + body.len(),
        })
    };
    heads.filter_map(key).collect()
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh3::xxh3_64_with_seed;

    use super::*;

    /// Made at run time, so that this file holds nothing like a credential.
    fn random(length: usize, seed: u64) -> String {
        let letters: Vec<_> = ('0'..='9').chain('a'..='z').chain('A'..='Z').collect();
        let letter = |at: usize| xxh3_64_with_seed(&at.to_le_bytes(), seed) as usize % 62;
        (0..length).map(|at| letters[letter(at)]).collect()
    }

    fn found(text: &str) -> Vec<(&'static str, Evidence)> {
        find(text).iter().map(|it| (it.name, it.evidence)).collect()
    }

    #[test]
    fn every_format_is_found_wherever_it_stands() {
        for (seed, format) in (0..).zip(FORMATS) {
            for prefix in format.prefixes.split(' ') {
                let token = format!("{prefix}{}", random(*format.length.start(), seed));
                for (before, after) in [("", ""), ("k=\"", "\"\r\n"), ("https://é:", "@host/")] {
                    let text = format!("{before}{token}{after}");
                    assert_eq!(found(&text), [(format.name, Evidence::Format)], "{text}");
                    let stars = "*".repeat(token.len());
                    assert_eq!(hidden(&text), format!("{before}{stars}{after}"));
                }
            }
        }
    }

    #[test]
    fn a_token_in_lower_case_is_found() {
        for seed in 0..20 {
            let token = format!("csk-{}", random(48, seed).to_lowercase());
            assert_eq!(
                found(&token),
                [("Cerebras key", Evidence::Format)],
                "{token}"
            );
        }
    }

    #[test]
    fn a_random_value_counts_only_under_the_name_of_a_credential() {
        let value = random(32, 1);
        for (before, after, count) in [
            ("export MAPS_API_KEY=", "", 1),
            ("const TOKEN: &str = \"", "\";", 1),
            ("\"clientSecret\": \"", "\"", 1),
            ("Authorization: Bearer ", "", 1),
            ("postgres://app:", "@db/main", 1),
            ("commit = \"", "\"", 0),
            ("password_hash = \"", "\"", 0),
            ("token\nid: ", "", 0),
        ] {
            let text = format!("{before}{value}{after}");
            assert_eq!(find(&text).len(), count, "{text}");
        }
    }

    #[test]
    fn examples_and_names_are_no_credentials() {
        for text in [
            format!("ghp_{}", "x".repeat(36)),
            format!("ghp_{}", "0123456789abcdefgh".repeat(2)),
            format!("AKIA{}EXAMPLE", random(9, 2)),
            "token = self.settings.oauth2_refresh_token_v2".to_owned(),
            "`cachedTokens`, `inputCostPerTokenAbove200kTokens`".to_owned(),
            format!("ANALYTICS_API_KEY=phc_{}", random(43, 5)),
            "SKPaymentTransactionObserverBridge".to_owned(),
            "api_key: process.env.OPENAI_API_KEY_2024".to_owned(),
            "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----".to_owned(),
        ] {
            assert_eq!(found(&text), [], "{text}");
        }
    }

    #[test]
    fn a_private_key_is_hidden_line_for_line() {
        let body = [random(64, 3), random(64, 4)].join("\n");
        let text = format!("-----BEGIN EC PRIVATE KEY-----\n{body}\n-----END EC PRIVATE KEY-----");
        assert_eq!(found(&text), [("private key", Evidence::PrivateKey)]);
        let stars = "*".repeat(64);
        assert_eq!(hidden(&text), text.replace(&body, &[&*stars; 2].join("\n")));
    }
}
