//! The vocabulary of test frameworks, and how each grammar maps onto one small language.

mod go;
mod javascript;
mod python;
mod rust;
mod shape;
mod word;

use std::collections::HashMap;
use std::sync::LazyLock;

pub use shape::{Op, Shape};
pub use word::ApiRole;

use crate::Language;

/// Each key holds several names, with spaces between.
type Table<T> = &'static [(&'static str, T)];

/// How tests are written in one language.
pub struct TestVocabulary {
    shapes: HashMap<&'static str, Shape>,
    words: HashMap<&'static str, ApiRole>,
    pub habits: LanguageTraits,
}

pub struct LanguageTraits {
    /// A function whose name starts like this is a test.
    pub test_prefix: Option<&'static str>,
    /// A test's parameters name fixtures. Otherwise the runner passes its context.
    pub has_fixtures: bool,
    /// A condition can only be a boolean, so asserting it pins its value.
    pub is_typed: bool,
    /// The text that an error's message is held against is a regular expression.
    pub matches_messages: bool,
    /// An assertion's name may have this ending, and then takes a format for its message.
    pub format_ending: Option<char>,
    /// `("a", "b")`: the members of `a` mean what those of `b` do.
    pub aliases: &'static [(&'static str, &'static str)],
}

impl TestVocabulary {
    pub fn of(language: Language) -> &'static Self {
        static GO: LazyLock<TestVocabulary> = LazyLock::new(go::dialect);
        static JAVASCRIPT: LazyLock<TestVocabulary> = LazyLock::new(javascript::dialect);
        static PYTHON: LazyLock<TestVocabulary> = LazyLock::new(python::dialect);
        static RUST: LazyLock<TestVocabulary> = LazyLock::new(rust::dialect);
        match language {
            Language::Go => &GO,
            Language::JavaScript
            | Language::Svelte
            | Language::Tsx
            | Language::TypeScript
            | Language::Vue => &JAVASCRIPT,
            Language::Python => &PYTHON,
            Language::Rust => &RUST,
        }
    }

    fn new(shapes: Table<Shape>, words: &[Table<ApiRole>], habits: LanguageTraits) -> Self {
        Self {
            shapes: entries(shapes).collect(),
            words: words.iter().copied().flat_map(entries).collect(),
            habits,
        }
    }

    pub fn shape(&self, kind: &str) -> Option<Shape> {
        self.shapes.get(kind).copied()
    }

    /// Keys are written `name` for a global, `owner.name` for a member of that owner, `*name`
    /// for the name wherever it is found, `.name` for a method whose receiver is its first
    /// operand, `=name` for a property, `:name` for a link in a chain such as `expect(…).name`,
    /// and `@name` for a mark.
    pub fn word(&self, prefix: &str, name: &str) -> Option<ApiRole> {
        self.words.get([prefix, name].concat().as_str()).copied()
    }

    /// The meaning of `owner.name`, or of a global where there is no owner.
    pub fn function(&self, owner: Option<&str>, name: &str) -> Option<ApiRole> {
        let member = |owner: &str| self.word(&[owner, "."].concat(), name);
        let mut aliases = self.habits.aliases.iter();
        let word = match owner {
            Some("") => None,
            Some(owner) => {
                member(owner).or_else(|| member(aliases.find(|(alias, _)| *alias == owner)?.1))
            }
            None => self.word("", name),
        };
        let unformatted = || self.function(owner, name.strip_suffix(self.habits.format_ending?)?);
        word.or_else(|| self.word("*", name)).or_else(unformatted)
    }
}

fn entries<T: Copy>(table: Table<T>) -> impl Iterator<Item = (&'static str, T)> {
    let names = |&(names, value): &(&'static str, T)| {
        names.split_whitespace().map(move |name| (name, value))
    };
    table.iter().flat_map(names)
}

/// Whether a file that no runner collects is named like a helper of tests, as `test-utils` is.
pub fn is_helper_name(stem: &str) -> bool {
    let rest = stem.strip_prefix("test").unwrap_or_default();
    let rest = rest.trim_start_matches(['-', '_']).to_lowercase();
    ["util", "helper", "support", "fixture", "data", "case"]
        .iter()
        .any(|role| rest.starts_with(role))
}

/// Error types that take in most others, an assertion's failure included.
pub const ANY_ERROR: &[&str] = &["Exception", "BaseException", "Error", "AssertionError"];

/// `(a, b)`: an error of type `b` is an `a` too.
pub const ERROR_FAMILIES: &[(&str, &str)] = &[
    ("LookupError", "KeyError IndexError"),
    ("ArithmeticError", "ZeroDivisionError OverflowError"),
    ("ValueError", "UnicodeError JSONDecodeError"),
    ("RuntimeError", "NotImplementedError RecursionError"),
    ("OSError", "FileNotFoundError PermissionError TimeoutError"),
];

/// Stands for the end of a range or a slice that states none.
pub const OPEN_END: f64 = 1e9;

/// How a line starts that offers something to other files.
pub const EXPORTS: &[&str] = &[
    "export ",
    "module.exports",
    "exports.",
    "pub fn ",
    "pub(crate) fn ",
    "pub async fn ",
];

/// Types that have a falsy value, in lower case.
pub const PLAIN_TYPES: &[&str] = &[
    "bool", "boolean", "bytes", "dict", "float", "int", "list", "number", "object", "set", "str",
    "string", "tuple",
];

/// The method with which a Python context ends. It swallows a failure by giving a true value.
pub const CONTEXT_EXIT: &str = "__exit__";

/// Rust's attributes that have no bearing on what code does.
pub const IDLE_ATTRIBUTES: &[&str] = &[
    "allow",
    "cold",
    "deny",
    "deprecated",
    "doc",
    "expect",
    "forbid",
    "inline",
    "must_use",
    "track_caller",
    "warn",
];

/// The names of JavaScript's global object.
pub const GLOBAL_OBJECTS: &[&str] = &["global", "globalThis", "window"];

/// What a handler calls to pass a failure on.
pub const REPORTERS: &[&str] = &["done", "reject", "fail", "expect", "assert", "next"];
/// Those that report success when they are given nothing.
pub const FINISHERS: &[&str] = &["done", "next"];

/// The options of a stand-in that change none of its answers.
pub const DOUBLE_SHAPES: &[&str] = &["spec", "spec_set", "name", "instance"];

/// The tags of templates whose layout a formatter changes.
pub const FORMATTED_TAGS: &[&str] = &["css", "keyframes", "html", "gql", "graphql", "sql"];

/// The members of a runner's context that hold the name of the running test.
pub const TITLES: &[&str] = &["name", "title", "nodeid", "Name"];

/// Without this in its package, no method of a Go type is run as a test.
pub const GO_SUITE_RUNNER: &str = "suite.Run";

/// A Go file whose name ends in one of these is built only there.
pub const GO_PLATFORMS: &str = "aix android darwin dragonfly freebsd illumos ios js linux netbsd \
    openbsd plan9 solaris wasip1 windows 386 amd64 arm arm64 loong64 mips mips64 ppc64 ppc64le \
    riscv64 s390x wasm";

/// Names by which a test drives a program that it does not import.
pub const DRIVERS: &[&str] = &[
    "subprocess",
    "child_process",
    "execa",
    "Command",
    "cargo_bin",
    "page",
];

/// Files whose change can bring another version of a dependency.
pub const DEPENDENCY_FILES: &str = "Cargo.toml Cargo.lock package.json package-lock.json \
    pnpm-lock.yaml yarn.lock bun.lock pyproject.toml uv.lock poetry.lock Pipfile Pipfile.lock \
    setup.cfg go.mod go.sum";

/// Endings of the files in which frameworks keep expected values.
pub const SNAPSHOT_ENDINGS: &[&str] = &[".snap", ".ambr", ".golden", ".snapshot"];
