//! The languages that sprag cannot read, known by their paths so that their files can be named.

use crate::imports::lists;

/// Each language with its extensions, in lower case.
const LANGUAGES: &[(&str, &str)] = &[
    ("Astro", "astro"),
    ("Bats", "bats"),
    ("C", "c h"),
    ("C#", "cs"),
    ("C++", "cc cpp cxx hh hpp hxx cu"),
    ("Clojure", "clj cljc cljs"),
    ("CoffeeScript", "coffee"),
    ("Cython", "pyx"),
    ("Dart", "dart"),
    ("Elixir", "ex exs"),
    ("Elm", "elm"),
    ("Erlang", "erl"),
    ("F#", "fs fsx"),
    ("Gherkin", "feature"),
    ("Groovy", "groovy"),
    ("Haskell", "hs"),
    ("Java", "java"),
    ("Julia", "jl"),
    ("Kotlin", "kt"),
    ("Lua", "lua"),
    ("Nim", "nim"),
    ("Objective-C", "m mm"),
    ("OCaml", "ml"),
    ("Perl", "pl pm"),
    ("Perl or Cram", "t"),
    ("PHP", "php"),
    ("PowerShell", "ps1 psm1"),
    ("R", "r"),
    ("Robot Framework", "robot"),
    ("Ruby", "rb"),
    ("Scala", "scala"),
    ("shell", "sh bash zsh fish"),
    ("Solidity", "sol"),
    ("Swift", "swift"),
    ("Zig", "zig"),
];

/// The extensions of files that hold nothing but tests.
const TEST_EXTENSIONS: &str = "bats feature robot t";

/// The first or last word of a name that is for tests: `test_cart.c`, `CartSpec.kt`, `Shop.Tests/`.
const TEST_WORDS: &str = "test tests spec specs unittest";

/// Folders of the files that tests read, which are no tests themselves.
const DATA_FOLDERS: &str = "fixtures __fixtures__ testdata test-data test_data snapshots";

/// A source file in a language that sprag cannot read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unread {
    /// As people write it.
    pub language: &'static str,
    /// By its name or its folder.
    pub looks_like_test: bool,
}

impl Unread {
    /// `None` for a file that sprag reads, and for one that is no source.
    pub fn of_path(path: &str) -> Option<Self> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let (stem, extension) = name.rsplit_once('.')?;
        let extension = extension.to_ascii_lowercase();
        let (language, _) = LANGUAGES.iter().find(|it| lists(it.1, &extension))?;
        let is_marked = lists(TEST_EXTENSIONS, &extension)
            || is_named_for_tests(stem)
            || folder.split('/').any(is_named_for_tests);
        let is_data = folder.split('/').any(|name| lists(DATA_FOLDERS, name));
        Some(Self {
            language,
            looks_like_test: is_marked && !is_data,
        })
    }
}

fn is_named_for_tests(name: &str) -> bool {
    let words = words(name);
    let mut ends = words.first().into_iter().chain(words.last());
    ends.any(|word| lists(TEST_WORDS, &word.to_ascii_lowercase()))
}

/// Splits at punctuation, and before a capital that starts a word.
fn words(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for mut rest in name.split(|c: char| !c.is_ascii_alphanumeric()) {
        let starts_word =
            |pair: &[u8]| pair[0].is_ascii_uppercase() && pair[1].is_ascii_lowercase();
        while let Some(at) = rest.as_bytes().windows(2).skip(1).position(starts_word) {
            words.push(&rest[..=at]);
            rest = &rest[at + 1..];
        }
        words.push(rest);
    }
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Language;

    #[test]
    fn a_test_is_known_by_its_extension_name_or_folder() {
        for (path, language, looks_like_test) in [
            ("weave.bats", "Bats", true),
            ("src/test/java/shop/Carts.java", "Java", true),
            ("app/src/androidTest/Login.kt", "Kotlin", true),
            ("shop/HTTPTests.swift", "Swift", true),
            ("Shop.Tests/Cart.cs", "C#", true),
            ("lib/cart_spec.rb", "Ruby", true),
            ("test_cart.c", "C", true),
            ("src/main/java/shop/Contest.java", "Java", false),
            ("scripts/latest.sh", "shell", false),
            ("analysis/Inspect.R", "R", false),
            ("tests/fixtures/Cart.java", "Java", false),
        ] {
            let expected = Unread {
                language,
                looks_like_test,
            };
            assert_eq!(Unread::of_path(path), Some(expected), "{path}");
        }
    }

    #[test]
    fn data_and_the_languages_that_are_read_are_not_listed() {
        for path in ["tests/cart.json", "Makefile", "a.java/notes"] {
            assert_eq!(Unread::of_path(path), None, "{path}");
        }
        for extension in Language::ALL.iter().flat_map(|it| it.extensions()) {
            assert_eq!(Unread::of_path(&format!("a.{extension}")), None);
        }
    }
}
