//! The vocabulary of test frameworks, and how each grammar maps onto one small language.

mod builtin;
mod go;
mod javascript;
mod python;
mod role;
mod rust;
mod shape;
mod synonyms;
mod traits;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use builtin::{Builtin, Operator, Variant, Wildcard};
pub use role::{ApiRole, Meaning};
pub use shape::{Op, Shape};
pub use synonyms::Synonym;
pub use traits::{LanguageTraits, ModuleSystem};

use crate::Language;

/// Each key holds several names, with spaces between.
type Table<T> = &'static [(&'static str, T)];

/// Each with what stands before the name in its key.
type Roles = Vec<(&'static str, ApiRole)>;

/// How tests are written in one language.
///
/// A key in a table of roles says where the name must stand: `name` is a global, `owner.name` a
/// member of that owner, `*name` the name wherever it is found, `.name` a method whose receiver is
/// its first operand, `=name` a property, `:name` a link in a chain such as `expect(…).name`, and
/// `@name` a mark.
pub struct TestVocabulary {
    shapes: FxHashMap<&'static str, Shape>,
    roles: FxHashMap<&'static str, Roles>,
    hooks: BTreeSet<&'static str>,
    /// By the name that each calls.
    synonyms: FxHashMap<&'static str, Vec<Synonym>>,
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

    fn new(
        shapes: Table<Shape>,
        tables: &[Table<ApiRole>],
        spellings: &[Synonym],
        traits: LanguageTraits,
    ) -> Self {
        let mut roles = FxHashMap::<_, Roles>::default();
        for (key, role) in tables.iter().copied().flat_map(entries) {
            let start = key.rfind(['*', '.', '=', ':', '@']).map_or(0, |at| at + 1);
            let (place, name) = key.split_at(start);
            let known = roles.entry(name).or_default();
            known.retain(|(other, _)| *other != place);
            known.push((place, role));
        }
        let is_hook = |role: &(&str, ApiRole)| {
            matches!(
                role,
                ("", ApiRole::Hook | ApiRole::Teardown | ApiRole::Main)
            )
        };
        let hooks = roles.iter().filter(|(_, roles)| roles.iter().any(is_hook));
        let mut synonyms = FxHashMap::<_, Vec<_>>::default();
        for synonym in spellings {
            let name = synonyms::callee(synonym.0);
            synonyms.entry(name).or_default().push(*synonym);
        }
        Self {
            synonyms,
            hooks: hooks.map(|(name, _)| *name).collect(),
            shapes: entries(shapes).collect(),
            roles,
            traits,
        }
    }

    pub fn shape(&self, kind: &str) -> Option<Shape> {
        self.shapes.get(kind).copied()
    }

    pub fn synonyms(&self, callee: &str) -> &[Synonym] {
        self.synonyms.get(callee).map_or(&[], Vec::as_slice)
    }

    fn role(&self, place: &str, name: &str) -> Option<ApiRole> {
        self.role_at(|it| it == place, name)
    }

    fn role_at(&self, is_place: impl Fn(&str) -> bool, name: &str) -> Option<ApiRole> {
        let mut roles = self.roles.get(name)?.iter();
        Some(roles.find(|(place, _)| is_place(place))?.1)
    }

    /// Whether any table has the name, which is far more often asked than true.
    pub fn knows(&self, name: &str) -> bool {
        let unformatted = self
            .traits
            .format_ending
            .and_then(|it| name.strip_suffix(it));
        self.roles.contains_key(name) || unformatted.is_some_and(|it| self.knows(it))
    }

    pub fn global(&self, name: &str) -> Option<ApiRole> {
        self.role("", name)
    }

    /// The names of the functions that a runner calls around the tests, unasked.
    pub fn hook_names(&self) -> impl Iterator<Item = &'static str> {
        self.hooks.iter().copied()
    }

    pub fn member(&self, owner: &str, name: &str) -> Option<ApiRole> {
        self.role_at(|place| place.strip_suffix('.') == Some(owner), name)
    }

    /// The names that have a role as members of `owner`.
    pub fn members(&self, owner: &str) -> impl Iterator<Item = &'static str> {
        let names = self.roles.keys().copied();
        names.filter(move |name| self.member(owner, name).is_some())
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

    /// Whether an attribute whose path ends in `name` makes its function a test. This is the one
    /// definition of a Rust test. A project's own macro is known by its ending, as in `cargo_test`.
    pub fn declares_test(&self, name: &str) -> bool {
        let is_own = name.ends_with("_test") && !TEST_MODIFIERS.contains(&name);
        self.traits.has_test_attributes
            && (is_own || name == "test_case" || self.mark(name) == Some(ApiRole::Test))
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

/// Whether Rust code that starts with an attribute, such as `#[tokio::test(…)]`, declares a test.
pub fn is_rust_test_attribute(code: &str) -> bool {
    let path = code.split(['(', ']', '=']).next().unwrap_or_default();
    let name = path.rsplit([':', '[']).next().unwrap_or_default();
    TestVocabulary::of(Language::Rust).declares_test(name.trim())
}

/// Whether a method of this name asserts in a testify suite, as `s.NoError` does.
pub fn is_suite_assertion(name: &str) -> bool {
    if !name.starts_with(char::is_uppercase) {
        return false;
    }
    let role = TestVocabulary::of(Language::Go).function(Some("self"), name);
    matches!(
        role,
        Some(ApiRole::Asserts(_) | ApiRole::Polls | ApiRole::Throws | ApiRole::Fail)
    )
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

/// The names of units of time, each with its length.
pub const SECONDS_IN: &[(&str, f64)] = &[
    ("Nanosecond from_nanos", 1e-9),
    ("Microsecond from_micros microseconds", 1e-6),
    ("Millisecond from_millis milliseconds", 1e-3),
    ("Second from_secs from_secs_f32 from_secs_f64 seconds", 1.0),
    ("Minute from_mins minutes", 60.0),
    ("Hour from_hours hours", 3_600.0),
    ("days", 86_400.0),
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

/// Attributes that are named like a test's own, but only stand beside one.
const TEST_MODIFIERS: &[&str] = &["traced_test", "serial_test", "flaky_test", "retry_test"];

/// Rust's common macros that assert nothing and declare no test.
#[rustfmt::skip]
pub const IDLE_MACROS: &[&str] = &[
    "print!", "println!", "eprint!", "eprintln!", "write!", "writeln!", "dbg!", "log!", "trace!",
    "debug!", "info!", "warn!", "error!", "event!", "todo!", "unimplemented!", "compile_error!",
    "concat!", "stringify!", "env!", "option_env!", "file!", "line!", "include!", "include_str!",
    "include_bytes!", "format_args!", "thread_local!", "lazy_static!", "cfg_if!", "json!",
    "anyhow!", "pin!", "pin_mut!", "ready!", "select!", "join!", "try_join!", "indoc!",
    "formatdoc!", "criterion_group!", "criterion_main!",
];

/// How the names of assertions start.
#[rustfmt::skip]
pub const ASSERTION_SIGNS: &[&str] = &[
    "assert", "expect", "require", "raises", "Assert", "Expect", "Require", "Fatal", "Errorf", "Equal",
];

/// The members of a program's result that say how it ended.
pub const EXIT_STATUSES: &[&str] = &["returncode", "exitCode", "status", "failed"];

/// The calls with which a test makes or alters a file.
#[rustfmt::skip]
pub const FILE_WRITERS: &[&str] = &[
    "writeFile", "writeFileSync", "appendFile", "appendFileSync", "chmod", "chmodSync", "write_text",
    "write_bytes", "touch", "write", "write_str", "WriteFile", "Chmod",
];

/// Those with which it looks at one.
#[rustfmt::skip]
pub const FILE_READERS: &[&str] = &[
    "readFileSync", "existsSync", "stat", "statSync", "read_text", "read_bytes", "exists", "is_file",
    "read_to_string", "ReadFile", "Stat",
];

/// The methods by which a mock server is told of a request.
#[rustfmt::skip]
pub const ROUTES: &[&str] = &[
    "get", "post", "put", "patch", "delete", "head", "options", "request", "route", "intercept",
    "add", "add_response", "add_callback", "register_uri",
];

/// Members of a test's context that cannot fail it.
#[rustfmt::skip]
pub const IDLE_CONTEXT_MEMBERS: &[&str] = &[
    "Helper", "Log", "Logf", "Name", "TempDir", "Setenv", "Parallel", "Cleanup", "Context",
    "log", "context", "teardown", "timeout",
];

/// Words in the name of a helper for tests which say that it asserts.
#[rustfmt::skip]
pub const ASSERTING_WORDS: &[&str] = &[
    "assert", "check", "verify", "expect", "require", "should", "equal", "equals", "eq", "contains",
    "match", "matches", "golden", "cmp", "ok",
];

/// Words in the name of a wrapper which say that it declares a test, or a group of them.
pub const TEST_WORDS: &[&str] = &["test", "it", "spec", "scenario"];
pub const GROUP_WORDS: &[&str] = &["describe", "suite", "context"];

/// Runners that pass a test what follows its function, as in `test("title", macro, 1, 2)`.
pub const PASS_ARGUMENTS: &[&str] = &["ava"];

/// Assertions, and their modules, that look for a string in an error's message.
pub const SEARCH_MESSAGES: &[&str] = &["chai", "assertThrows", "assertRejects"];

/// The methods that start an HTTP request, on which supertest's `.expect(…)` asserts.
pub const REQUEST_METHODS: &[&str] = &[
    "get", "post", "put", "patch", "delete", "del", "head", "options",
];

/// The methods with which a type decides what it is equal to, less than or holds.
#[rustfmt::skip]
pub const OVERLOADS: &[&str] = &[
    "__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__", "__contains__", TRUTH_OVERLOAD,
    "asymmetricMatch", "eq", "ne", "partial_cmp",
];

pub const TRUTH_OVERLOAD: &str = "__bool__";

/// The names of JavaScript's global object.
pub const GLOBAL_OBJECTS: &[&str] = &["global", "globalThis", "window"];

/// What a handler calls to pass a failure on.
pub const REPORTERS: &[&str] = &["done", "reject", "fail", "expect", "assert", "next"];
/// Those that report success when they are given nothing.
pub const FINISHERS: &[&str] = &["done", "next"];

/// The options of a stand-in that change none of its answers.
pub const DOUBLE_SHAPES: &[&str] = &["spec", "spec_set", "name", "instance"];

/// What a formatter may change in the templates with some tags, beside their spacing.
pub struct Embedded {
    pub tags: &'static [&'static str],
    /// The marks that it adds, drops or swaps.
    pub free_marks: &'static str,
    /// Whether it chooses the case of what is not quoted.
    pub has_free_case: bool,
}

#[rustfmt::skip]
pub const EMBEDDED: &[Embedded] = &[
    Embedded { tags: &["css", "keyframes", "styled", "createGlobalStyle"], free_marks: ";'\"", has_free_case: true },
    Embedded { tags: &["html"], free_marks: ";'\"", has_free_case: false },
    Embedded { tags: &["gql", "graphql"], free_marks: ",", has_free_case: false },
    Embedded { tags: &["sql"], free_marks: "", has_free_case: true },
    Embedded { tags: &["markdown", "md"], free_marks: "", has_free_case: false },
];

/// The members of a runner's context that hold the name of the running test.
pub const TITLES: &[&str] = &["name", "title", "nodeid", "Name"];

/// A Go file whose name ends in one of these is built only there.
pub const GO_PLATFORMS: &str = "aix android darwin dragonfly freebsd illumos ios js linux netbsd \
    openbsd plan9 solaris wasip1 windows 386 amd64 arm arm64 loong64 mips mips64 ppc64 ppc64le \
    riscv64 s390x wasm";

/// As Rust's and Go's build conditions name them.
pub const UNIX_SYSTEMS: &str = "unix android darwin freebsd ios linux macos netbsd openbsd";

/// A word in the name of a call whose values cannot sway what a test finds.
#[rustfmt::skip]
pub const IDLE_WORDS: &[&str] = &[
    "deadline", "debug", "eprintln", "errorf", "log", "logf", "millis", "mkdtemp", "print", "printf",
    "println", "secs", "sleep", "temp", "timeout", "wait", "warn",
];

/// Calls that only print, each with the name of its owner.
#[rustfmt::skip]
pub const PRINT_CALLS: &[(&str, &str)] = &[
    ("", "print"), ("", "print!"), ("", "println!"), ("", "eprint!"), ("", "eprintln!"),
    ("console", "debug"), ("console", "error"), ("console", "info"), ("console", "log"),
    ("console", "warn"), ("context", "Log"), ("context", "Logf"), ("fmt", "Print"),
    ("fmt", "Printf"), ("fmt", "Println"),
];

/// Calls that wipe what a stand-in, a buffer or a log has recorded.
#[rustfmt::skip]
pub const RESETS: &[&str] = &[
    "clear", "clearAllMocks", "clearAllTimers", "mockClear", "mockReset", "mockRestore", "reset",
    "Reset", "reset_mock", "resetAllMocks", "resetCalls", "resetHistory", "restoreAllMocks",
];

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

pub const TESTING_LIBRARY: &str = "@testing-library/";

/// The modules whose tests have their elements at hand, and not in a browser.
pub const IN_PROCESS: [&str; 4] = [TESTING_LIBRARY, "vitest", "@jest/globals", "bun:test"];

/// The methods that read an entry by its key.
pub const LOOKUPS: &[&str] = &["get"];

/// The methods with which the languages read out a text, a number or a collection.
#[rustfmt::skip]
pub const READ_OUTS: &[&str] = &[
    "String", "abs", "all", "any", "as_slice", "at", "casefold", "charAt", "chars", "collect",
    "concat", "count", "decode", "encode", "entries", "every", "filter", "filter_map", "find",
    "findIndex", "flat", "flatMap", "flat_map", "getTime", "getvalue", "index", "indexOf",
    "isoformat", "items", "join", "json", "keys", "last", "lines", "lower", "lstrip", "map",
    "match", "max", "min", "next", "nth", "partition", "position", "reduce", "replace",
    "replaceAll", "reverse", "rfind", "rsplit", "rstrip", "skip", "slice", "some", "sort",
    "split", "splitlines", "strip", "substring", "sum", "take", "text", "toFixed",
    "toISOString", "toJSON", "toLowerCase", "toSorted", "toString", "toUpperCase",
    "to_lowercase", "to_uppercase", "total_seconds", "trim", "trimEnd", "trimStart", "trim_end",
    "trim_start", "upper", "values",
];

/// The calls whose result may hold a text that was not in what they are given.
#[rustfmt::skip]
pub const TEXT_EDITS: &[&str] = &[
    "Replace", "ReplaceAll", "ToLower", "ToUpper", "casefold", "concat", "lower", "replace",
    "replaceAll", "sub", "toLocaleLowerCase", "toLowerCase", "toUpperCase", "to_ascii_lowercase",
    "to_ascii_uppercase", "to_lowercase", "to_uppercase", "translate", "upper",
];

/// The calls that make or find a folder for temporary files.
pub const SCRATCH_FOLDERS: &[&str] = &[
    "mkdtemp",
    "mkdtempSync",
    "tmpdir",
    "gettempdir",
    "TemporaryDirectory",
    "tempdir",
    "temp_dir",
    "TempDir",
    "MkdirTemp",
];

/// The calls that give the same folder by its real or its whole path.
#[rustfmt::skip]
pub const SAME_FOLDER: &[&str] = &[
    "Path", "resolve", "absolute", "abspath", "realpath", "realpathSync", "canonicalize",
    "EvalSymlinks", "Abs",
];

/// The calls whose result is another in each run.
#[rustfmt::skip]
pub const CHANCES: &[&str] = &[
    "now", "Now", "time", "time_ns", "random", "randint", "randomUUID", "randomBytes", "token_hex",
    "uuid4", "new_v4", "NewString", "getpid", "Getpid", "GinkgoRandomSeed",
];
