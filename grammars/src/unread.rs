//! The languages that sprag cannot read, known by their paths so that their files can be named.

use crate::imports::lists;
use crate::test_signs::{has_test_name, is_data, is_in_test_folder};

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

/// Folders in which a name such as `test.sh` is that of a script that runs the tests.
const TOOL_FOLDERS: &str = ".ci .github bin ci hack script scripts tools";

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
        let extension = path.rsplit_once('.')?.1.to_ascii_lowercase();
        let (language, _) = LANGUAGES.iter().find(|it| lists(it.1, &extension))?;
        let is_tool = path.split('/').any(|name| lists(TOOL_FOLDERS, name));
        let is_marked = lists(TEST_EXTENSIONS, &extension)
            || has_test_name(path) && !is_tool
            || is_in_test_folder(path);
        Some(Self {
            language,
            looks_like_test: is_marked && !is_data(path),
        })
    }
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
            ("scripts/run-tests.sh", "shell", false),
            ("latest.sh", "shell", false),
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
