//! Which parts of a tree say what a piece of code is, whatever its layout and local names.

/// Tokens that a formatter adds, drops or respells.
pub const LAYOUT_TOKENS: &[&str] = &[
    "(",
    ")",
    "{",
    "}",
    ",",
    ";",
    ":",
    ".",
    "'",
    "\"",
    "\n",
    "line_continuation",
    "string_start",
    "string_end",
];

/// Statements whose order and paths change when a file moves.
pub const IMPORTS: &[&str] = &[
    "import_declaration",
    "import_from_statement",
    "import_statement",
    "use_declaration",
];

/// The kind of a name that may be local.
pub const PLAIN_NAME: &str = "identifier";

/// Fields in which a plain name stands for a callee or a member.
pub const OUTSIDE_NAME_FIELDS: &[&str] = &["attribute", "constructor", "function", "macro"];

/// A statement of this kind that holds a lone `string` is documentation.
pub const EXPRESSION_STATEMENT: &str = "expression_statement";
