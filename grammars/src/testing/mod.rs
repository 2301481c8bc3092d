//! The vocabulary of test frameworks, and how each grammar maps onto one small language.

mod builtin;
mod go;
mod javascript;
mod python;
mod role;
mod rust;
mod shape;
mod traits;

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

pub use builtin::{Builtin, Operator, Variant, Wildcard};
pub use role::ApiRole;
pub use shape::{Op, Shape};
pub use traits::{LanguageTraits, ModuleSystem};

use crate::Language;

/// Each key holds several names, with spaces between.
type Table<T> = &'static [(&'static str, T)];

type Roles = HashMap<&'static str, ApiRole>;

/// How tests are written in one language.
///
/// A key in a table of roles says where the name must stand: `name` is a global, `owner.name` a
/// member of that owner, `*name` the name wherever it is found, `.name` a method whose receiver is
/// its first operand, `=name` a property, `:name` a link in a chain such as `expect(…).name`, and
/// `@name` a mark.
pub struct TestVocabulary {
    shapes: HashMap<&'static str, Shape>,
    /// By what stands before the name in the key.
    roles: HashMap<&'static str, Roles>,
    pub traits: LanguageTraits,
}

impl TestVocabulary {
    pub fn of(language: Language) -> &'static Self {
        static GO: LazyLock<TestVocabulary> = LazyLock::new(go::vocabulary);
        static JAVASCRIPT: LazyLock<TestVocabulary> = LazyLock::new(javascript::vocabulary);
        static PYTHON: LazyLock<TestVocabulary> = LazyLock::new(python::vocabulary);
        static RUST: LazyLock<TestVocabulary> = LazyLock::new(rust::vocabulary);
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

    fn new(shapes: Table<Shape>, tables: &[Table<ApiRole>], traits: LanguageTraits) -> Self {
        let mut roles = HashMap::<_, Roles>::new();
        for (key, role) in tables.iter().copied().flat_map(entries) {
            let start = key.rfind(['*', '.', '=', ':', '@']).map_or(0, |at| at + 1);
            let (place, name) = key.split_at(start);
            roles.entry(place).or_default().insert(name, role);
        }
        Self {
            shapes: entries(shapes).collect(),
            roles,
            traits,
        }
    }

    pub fn shape(&self, kind: &str) -> Option<Shape> {
        self.shapes.get(kind).copied()
    }

    fn role(&self, place: &str, name: &str) -> Option<ApiRole> {
        self.roles.get(place)?.get(name).copied()
    }

    pub fn global(&self, name: &str) -> Option<ApiRole> {
        self.role("", name)
    }

    /// The names of the functions that a runner calls around the tests, unasked.
    pub fn hook_names(&self) -> impl Iterator<Item = &'static str> {
        let globals = self.roles.get("").into_iter().flatten();
        let hooks = globals.filter(|(_, role)| matches!(role, ApiRole::Hook | ApiRole::Main));
        BTreeSet::from_iter(hooks.map(|(name, _)| *name)).into_iter()
    }

    pub fn member(&self, owner: &str, name: &str) -> Option<ApiRole> {
        self.role(&[owner, "."].concat(), name)
    }

    pub fn anywhere(&self, name: &str) -> Option<ApiRole> {
        self.role("*", name)
    }

    pub fn method(&self, name: &str) -> Option<ApiRole> {
        self.role(".", name)
    }

    pub fn property(&self, name: &str) -> Option<ApiRole> {
        self.role("=", name)
    }

    pub fn link(&self, name: &str) -> Option<ApiRole> {
        self.role(":", name)
    }

    pub fn mark(&self, name: &str) -> Option<ApiRole> {
        self.role("@", name)
    }

    /// The role of `owner.name`, or of a global where there is no owner.
    pub fn function(&self, owner: Option<&str>, name: &str) -> Option<ApiRole> {
        let of_alias = |owner: &str| {
            let (_, meant) = self.traits.aliases.iter().find(|it| it.0 == owner)?;
            self.member(meant, name)
        };
        let role = match owner {
            Some("") => None,
            Some(owner) => self.member(owner, name).or_else(|| of_alias(owner)),
            None => self.global(name),
        };
        let unformatted = || self.function(owner, name.strip_suffix(self.traits.format_ending?)?);
        role.or_else(|| self.anywhere(name)).or_else(unformatted)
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
