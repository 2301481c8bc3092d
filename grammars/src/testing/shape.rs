//! The small language that every grammar is lowered to.

/// What a term is. `a, b` are its parts and "label" is its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A part that was left out.
    Nothing,
    Name,
    /// A name that stands before `::`.
    Namespace,
    Text,
    Number,
    Regex,
    /// `true`, `false`, `null` or `undefined`.
    Constant,
    /// A part of an expected value that many values fit. The label says how.
    Any,
    /// `pieces…` of an interpolated string, labelled with the formats of its holes.
    Template,
    /// `items…`
    List,
    /// `pairs…`, labelled with the type's name if it has one.
    Map,
    /// `type, items…`: a list or a map, whichever the type says.
    Record,
    /// `key, value`, in a map or as a named argument.
    Pair,
    Spread,
    /// `owner`, labelled with the member's name.
    Member,
    /// `owner, index`
    Index,
    /// `callee, arguments…`, or labelled with its types if it has no arguments.
    Call,
    Unary,
    Binary,
    Await,
    /// `parameters, body, is async`, labelled with its name if it declares one.
    Function,
    /// `pattern, default`
    Parameter,
    /// `bases, body, extended type, fields`: a type, or more methods for one.
    Class,
    /// `body`, or nothing where another file holds it.
    Module,
    /// `marks, item`: decorators or attributes, and what they apply to.
    Marked,
    /// `path…` inside the module that the label names.
    Import,
    /// `flags…` of a documentation example, whose code is the label.
    Example,
    /// `statements…` in a scope of their own.
    Block,
    /// `statements…` in the scope around them, labelled "defer" if they wait for the function's end.
    Sequence,
    /// `expression`, whose value is dropped.
    Statement,
    /// `pattern, value, otherwise`
    Let,
    /// `target, value`, labelled with the operator.
    Assign,
    /// `condition, then, otherwise`
    If,
    /// `pattern, items, body`
    For,
    /// `condition, body`
    While,
    /// `subject, arms`
    Match,
    /// `pattern, condition, body`
    Arm,
    /// `body, clauses…`
    Try,
    /// `type, name, body`
    Catch,
    /// `context, name, body`
    With,
    Return,
    Yield,
    Break,
    Continue,
    Throw,
    /// `parts…` of any other construct, labelled with its kind.
    Other,
    /// Once evaluated: something that the test code does not define, and the `owner` if any.
    Symbol,
    /// Once evaluated: a function of the test code.
    Closure,
    /// Once evaluated: an operation that all languages share, such as `len`.
    Builtin,
}

/// How a kind of node becomes a term.
///
/// A part is named by its field, by its position among the named children (`0`, or `$` for the
/// last), as all the named children (`*`) or all in one field (`field*`), or as the node (`.`).
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// These parts, with spaces between, and no label.
    Plain(Op, &'static str),
    /// A label, which is the text of a part, then the parts.
    Named(Op, &'static str, &'static str),
    /// A fixed label, then the parts.
    Fixed(Op, &'static str, &'static str),
    /// Stands for one of its parts.
    Inner(&'static str),
    /// Has no bearing on what the code does.
    Ignored,
}
