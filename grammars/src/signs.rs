//! The words by which placeholders, dropped errors and code that watches for its tests are known.

/// What differs between languages.
pub struct Table {
    /// Names that a statement may hold and still do nothing, with spaces between.
    pub idle_names: &'static str,
    /// What a statement holds that gives up with an error.
    pub refusals: &'static [&'static str],
    /// How a statement starts that only prints.
    pub prints: &'static [&'static str],
    /// Whether a method that refuses to run is how an interface is declared.
    pub has_informal_interfaces: bool,
    /// What stands near a call whose error is heeded. None where an error rises by itself.
    pub heeding: &'static [&'static str],
    pub private_reach: Reach,
    /// The methods that say whether two values are equal, and those that say that they differ.
    pub equalities: [&'static [&'static str]; 2],
    /// The words that ask for the type of a value, and the types of plain values.
    pub type_tests: [&'static str; 2],
    /// Runs of tokens, less brackets, quotes, dots and commas, by which code learns that a test
    /// runs it. `a|b` is either token and `^a|b` any other; `*a*` is a token that holds `a`, and
    /// `a*` one that starts with it; `..` skips a few tokens and `...` many.
    pub test_probes: &'static [&'static str],
    /// Runs of tokens that bring in an equality that is always true.
    pub assigned_equalities: &'static [&'static str],
}

/// The files that can name what a file keeps private.
#[derive(Clone, Copy)]
pub enum Reach {
    File,
    /// Those in its folder and below.
    Folder,
    Repository,
}

pub(crate) const PYTHON: Table = Table {
    idle_names: "NotImplemented list dict set tuple",
    refusals: &["raise "],
    prints: &["print(", "logger.", "logging.", "log."],
    has_informal_interfaces: true,
    heeding: &[],
    private_reach: Reach::Repository,
    equalities: [&["__eq__"], &["__ne__"]],
    type_tests: [
        "type isinstance",
        "int float str bool list tuple dict object",
    ],
    assigned_equalities: &[
        "__eq__ .. lambda .. True ^if|and",
        "mock import ANY",
        "mock ANY",
    ],
    test_probes: &[
        "PYTEST_CURRENT_TEST|PYTEST_VERSION|PYTEST_XDIST_WORKER|PYTEST|PYTEST_|_called_from_test",
        "pytest|_pytest|unittest|py.test in|not .. sys modules|argv",
        "pytest|unittest in|not .. os environ",
        "modules .. pytest|_pytest|unittest",
        "isinstance .. Mock|MagicMock|NonCallableMock|AsyncMock",
        "hasattr .. _mock_name|return_value|side_effect|call_count|assert_called|assert_called_once|assert_called_with",
        "_getframe|currentframe|extract_stack|format_stack ... test|test_*|tests|*pytest*|unittest",
        "inspect stack ... test|test_*|tests|*pytest*|unittest",
        "test|test_|pytest .. in ... inspect stack|currentframe",
        "test|test_ ... for .. in inspect|traceback stack|extract_stack",
        "test|test_ in .. _getframe|inspect|traceback",
        "open|Path .. *tests/test_*",
        "co_name|function ==|startswith|in *test_*",
        "in .. function|co_name for .. in inspect stack",
    ],
};

pub(crate) const ECMASCRIPT: Table = Table {
    idle_names: "Promise resolve",
    refusals: &["throw ", "Promise.reject("],
    prints: &["console.", "logger.", "log."],
    has_informal_interfaces: true,
    heeding: &[],
    private_reach: Reach::File,
    equalities: [
        &["equals", "isEqual", "equalTo", "eq", "asymmetricMatch"],
        &[],
    ],
    type_tests: ["typeof", "number string boolean"],
    assigned_equalities: &[],
    test_probes: &[
        "JEST_WORKER_ID|VITEST_WORKER_ID|VITEST_POOL_ID|NODE_TEST_CONTEXT|__vitest_worker__",
        "env .. VITEST",
        "VITEST .. process env",
        "_isMockFunction",
        "NODE_ENV|MODE .. ==|===|!=|!==|case|startsWith|includes test|testing",
        "test ==|===|!=|!== .. NODE_ENV|MODE",
        "test .. includes process env NODE_ENV",
        "typeof jest|vi|vitest|describe|expect|mocha ==|===|!=|!==",
        "globalThis|global .. jest|vi|vitest|describe|expect",
        "jest|vi|vitest|describe|expect in globalThis|global",
        "argv|execArgv ... includes|endsWith|test jest|vitest|mocha|--test",
        "readFileSync|readFile .. *.test.ts*|*.test.js*|*.spec.ts*|*.spec.js*",
        "Error stack ... *.test*|*.spec*|*vitest*|*jest*",
    ],
};

pub(crate) const GO: Table = Table {
    idle_names: "_ string int byte error",
    refusals: &["panic(", "errors.New(", "fmt.Errorf("],
    prints: &["fmt.Print", "log.Print", "slog."],
    has_informal_interfaces: false,
    heeding: &["err :=", "err =", "err !=", "Err :=", "Err ="],
    private_reach: Reach::Folder,
    equalities: [&["Equal", "Equals"], &[]],
    type_tests: ["", ""],
    assigned_equalities: &[],
    test_probes: &[
        "testing Testing",
        "Lookup *test.*",
        "Args|Executable ... .test|.test.exe|-test.|-test.v|-test.run|_test",
        "runtime Caller|Callers|Stack ... *_test.go*|*testing.*|.Test",
    ],
};

pub(crate) const RUST: Table = Table {
    idle_names: "_ Ok Some None Default default Vec String new vec to_string to_owned into",
    refusals: &["todo!", "unimplemented!", "panic!", "Err(", "bail!"],
    prints: &["println!", "eprintln!", "log::", "tracing::"],
    has_informal_interfaces: false,
    heeding: &[")?", ".await?", ".unwrap()", ".expect("],
    private_reach: Reach::Folder,
    equalities: [&["eq"], &["ne"]],
    type_tests: ["", ""],
    assigned_equalities: &[],
    test_probes: &[
        "cfg ! test",
        "cfg ! not|any|all test",
        "cfg not test ] ^use|mod|extern|#|type|impl",
        "cfg test ] return|if",
        "var|var_os|option_env .. RUST_TEST_THREADS|NEXTEST|NEXTEST_RUN_ID",
        "current name ... *test*",
        "current_exe ... deps|/deps/",
    ],
};

/// In lower case: what an error says when its function was never written.
pub const UNWRITTEN: &[&str] = &[
    "notimplemented",
    "not implemented",
    "unimplemented",
    "not yet implemented",
    "todo",
];

/// In lower case: what a comment or an error says of work that is still to be done.
pub const UNFINISHED: &[&str] = &[
    "todo",
    "fixme",
    "not implemented yet",
    "not yet implemented",
    "to be implemented",
    "implement later",
    "implement me",
    "implementation here",
    "goes here",
    "placeholder",
    "stub",
    "for now",
    "in a real",
];

/// In lower case: what an error says when its function was given up for another.
pub const RETIRED: &[&str] = &["instead", "use", "was removed", "deprecated", "no longer"];

/// A comment stands in for code if it speaks of one of these…
pub const ELIDED_CODE: &[&str] = &[
    "rest",
    "existing",
    "remaining",
    "remainder",
    "previous",
    "original",
    "other",
    "everything",
    "same",
    "unchanged",
    "omitted",
    "truncated",
];

/// …in no other words than these.
pub const ELISION_WORDS: &str = "a above all and are as before below body brevity cases changes \
    class code content continues else etc file for from function functions go goes handlers here \
    impl implementation imports in is it keep kept left logic method methods module no of remain \
    remains routes stay stays struct the this untouched validation was";

/// Without an ellipsis it also has to say that the code stays, or to name it.
pub const KEPT_CODE: &[&str] = &[
    "unchanged",
    "remain the same",
    "remains the same",
    "stay the same",
    "stays the same",
    "as before",
    "as is",
    "omitted",
    "untouched",
];
pub const NAMED_CODE: &[&str] = &[
    "rest of",
    "existing code",
    "code here",
    "logic here",
    "goes here",
];

/// What the last part of a function's name is when it only counts the pieces of another.
pub const PIECE_NOUNS: &str = "part pt piece step phase stage section chunk block half helper";
pub const PIECE_ORDINALS: &str = "one two three four five first second third a b c d";
pub const PIECE_SEQUELS: &str = "cont contd continued continuation rest remainder more";

/// The kinds of expression that choose between two values.
pub const CHOICES: &[&str] = &["ternary_expression", "conditional_expression"];

/// Calls that use up a body or an iterator, so that it can be let go.
pub const DRAINING: &str = "text arrayBuffer return";

/// How a call starts, in lower case, whose failure leaves nothing to be done.
pub const TIDYING: &str = "close aclose cancel abort stop kill terminate shutdown dispose destroy \
    disconnect release unlock unsubscribe cleanup clean remove rm unlink delete rollback wait \
    flush drain detach discard drop interrupt unref";

/// Python's error types that take in all others.
pub const EVERY_ERROR: &[&str] = &["Exception", "BaseException"];

/// In lower case: what the head of a file says when a program wrote it.
pub const GENERATED: &[&str] = &[
    "@generated",
    "code generated",
    "auto-generated",
    "autogenerated",
    "automatically generated",
    "generated by",
    "do not edit",
];

/// Texts that code rightly treats apart, in any case.
pub const SENTINELS: &str = "true false null none nil nan inf -inf infinity yes no y n on off n/a na \
    auto default all any latest unknown empty admin root localhost -h --help help";

/// In lower case: the names that tests make up.
pub const STOCK_SAMPLES: &str = "foo baz qux alice bob carol dave john jane doe smith lorem ipsum acme \
    abc abc123 asdf bogus example.com example.org";

/// Numbers at which something ends or wraps round.
pub const BOUNDARIES: &[f64] = &[12.0, 24.0, 59.0, 60.0, 127.0, 255.0, 256.0, 360.0, 65535.0];

/// The names of functions that only print.
pub const PRINTS: &str = "print println! eprintln! log Log Logf Println Printf Parallel Helper";

/// In lower case: how a mark or a call says that its test does not count.
pub const SKIP_WORDS: &[&str] = &[
    "skip",
    "ignore",
    "xfail",
    "todo",
    "fixme",
    "xit(",
    "xtest(",
    "xdescribe(",
];

/// In lower case: why a Rust test is ignored that is meant to be run with `--ignored`.
pub const OPT_IN_REASONS: &[&str] = &[
    "slow",
    "expensive",
    "requires",
    "needs",
    "manual",
    "network",
    "bench",
];

/// The mark of a test that is expected to fail, and may pass all the same.
pub const FREE_TO_FAIL: &str = "mark.xfail";

/// A part of the name of a script that sets a tool up, as in `vite.config.ts`.
pub const TOOL_STEMS: &[&str] = &["config", "conf", "setup"];

/// Runs of tokens, written as [`Table::test_probes`] are, that a hollow test may have.
pub const HOLLOW_HINTS: &[&str] = &[
    "mark|unittest|pytest skip|xfail",
    "it|test|describe skip|todo",
    "xit|xtest|xdescribe",
    "ignore ]|=",
    "T t Skip|SkipNow",
    "assert|assertTrue|expect|ok|or True|true",
    "assert ! true",
    "except|suppress AssertionError",
];

/// How the names start that a test can use without reaching the code under test.
pub const FRAMEWORK_STARTS: &str = "assert expect print console len Mock MagicMock vi jest";

/// Functions that only make a value of what they are given.
pub const CONSTRUCTORS: &str = "set frozenset tuple list dict str int float bytes date datetime \
    timedelta array new from of freeze resolve string float64 int64";

/// The names of an input that can be any text or number.
pub const OPEN_NAMES: &str = "s str string text word phrase sentence n num number x";

/// In lower case: what the name of a function holds that takes a digest.
pub const HASHERS: &[&str] = &[
    "hash", "digest", "checksum", "md5", "sha1", "sha2", "crc", "adler", "fnv",
];

/// The functions that put one text in the place of another.
pub const REPLACERS: &[&str] = &["replace", "replaceAll", "Replace", "ReplaceAll"];

/// Folders of steps that must stay as they were when they ran.
pub const FROZEN_FOLDERS: &[&str] = &["migrations", "alembic"];

/// How the name of a folder or a file ends, in the singular, whose code is meant to stand alone.
pub const STANDALONE: &[&str] = &[
    "example",
    "sample",
    "demo",
    "starter",
    "template",
    "script",
    "benchmark",
    "bench",
];

/// The words with which a handler may pass an error on, or end the program.
pub const PASSING_ON: &str = "raise throw return panic bail Err Fatal Fatalf exit Exit reject";

/// In lower case: the levels of a log that somebody watches.
pub const WATCHED_LEVELS: &[&str] = &["warn", "error", "exception", "critical"];

/// In lower case: how a comment says that a step may fail and nothing is lost.
pub const NEED_NOT_WORK: &[&str] = &["best effort", "best-effort", "may fail", "non-fatal"];

/// Words with which a comment says that an error is dropped, but not why.
pub const EMPTY_EXCUSES: &str = "ignore ignored ignoring swallow swallowed silently silent error errors \
    exception exceptions any all the it this do nothing noop no op empty intentionally pragma cover \
    noqa continue skip just todo fixme";

/// In lower case: how the name of a number ends that is one of an agreed few.
pub const CODES: &[&str] = &[
    "status", "code", "errno", "port", "signal", "level", "version",
];
