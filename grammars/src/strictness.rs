//! The settings that make a compiler or a type checker strict.

/// The options that TypeScript's `strict` turns on.
pub const TYPESCRIPT_STRICT: &[&str] = &[
    "alwaysStrict",
    "noImplicitAny",
    "noImplicitThis",
    "strictBindCallApply",
    "strictBuiltinIteratorReturn",
    "strictFunctionTypes",
    "strictNullChecks",
    "strictPropertyInitialization",
    "useUnknownInCatchVariables",
];

/// The other options of TypeScript that check more when they are on.
pub const TYPESCRIPT_CHECKS: &[&str] = &[
    "strict",
    "checkJs",
    "exactOptionalPropertyTypes",
    "noEmitOnError",
    "noFallthroughCasesInSwitch",
    "noImplicitOverride",
    "noImplicitReturns",
    "noPropertyAccessFromIndexSignature",
    "noUncheckedIndexedAccess",
    "noUnusedLocals",
    "noUnusedParameters",
];

/// The options of TypeScript that check less when they are on.
pub const TYPESCRIPT_ESCAPES: &[&str] = &[
    "allowUnreachableCode",
    "allowUnusedLabels",
    "noCheck",
    "suppressExcessPropertyErrors",
    "suppressImplicitAnyIndexErrors",
];

pub const MYPY_FILES: &[&str] = &["mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg"];

/// How the options of mypy that check more start.
pub const MYPY_CHECKS: &[&str] = &[
    "strict",
    "disallow_",
    "warn_",
    "check_",
    "no_implicit_",
    "extra_checks",
    "enable_error_code",
];

/// How the options of mypy that check less start.
pub const MYPY_ESCAPES: &[&str] = &["ignore_", "allow_", "implicit_", "disable_error_code"];

/// Silencers that do no more than another does, each with that other.
pub const SILENCER_SYNONYMS: [(&str, &str); 5] = [
    ("@ts-expect-error", "@ts-ignore"),
    ("expect", "allow"),
    ("#!expect", "#!allow"),
    ("eslint-disable-line", "eslint-disable-next-line"),
    ("oxlint-disable-line", "oxlint-disable-next-line"),
];

/// A silencer that holds one of these can name the checks that it silences.
pub const SILENCERS_WITH_CHECKS: [&str; 5] = [
    "noqa",
    ": ignore",
    "lint-disable",
    "lint: disable",
    "nolint",
];
