//! The part that each kind of syntax node plays in the measures.
//!
//! A table picks nodes by selectors, separated by commas:
//!
//! | Selector | Picks |
//! |---|---|
//! | `if_statement` | every named node of that kind |
//! | `'else'` | every such token |
//! | `*_statement` | every named node whose kind ends so |
//! | `block > *` | the named children of a `block` |
//! | `token_tree > _` | all its children, tokens too |
//! | `let_declaration > 'else'` | that child of that parent |
//! | `pair > value:` | the child in that field |

mod ecmascript;
mod go;
mod python;
mod rust;

use crate::Language;

pub struct Table {
    /// What adds one to complexity, and what to call it.
    pub decisions: &'static [(&'static str, &'static str)],
    pub roles: &'static [(Role, &'static str)],
    /// Words that are decisions even where the parser could make no sense of them.
    pub branch_words: &'static [&'static str],
    /// What silences a checker: how a comment starts, white space aside, or a word of the code.
    /// The first that fits counts.
    pub silencers: &'static [&'static str],
    pub signs: crate::signs::Table,
    /// What a method calls its own object, unless it names a receiver.
    pub receivers: &'static [&'static str],
    /// The bases that make a class a list of constants.
    pub enumerations: &'static [&'static str],
    /// The file that marks the folder of a package; without one, each folder is a package.
    pub manifest: Option<&'static str>,
    /// What to put before and after a pattern, each in turn, until it parses.
    pub pattern_contexts: &'static [(&'static str, &'static str)],
    /// The shortest text that parses as any [`Role::Detachable`] body.
    pub empty_body: &'static str,
    /// Joins the parts of a qualified name.
    pub separator: &'static str,
    /// Whether a carriage return on its own ends a line.
    pub cr_ends_line: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Is measured on its own.
    Function,
    /// Counts into the function around it, and is measured on its own where none does.
    Closure,
    /// Code that runs outside any function, and is measured on its own.
    Initializer,
    /// As [`Self::Initializer`], but listed only if it holds a decision.
    ClassBody,
    /// The decisions in it add nothing.
    Muted,
    /// Sits in a function's node, but runs in the code around the function.
    Outside,
    /// A list of arms: each but the first is a decision, unless the list is flat.
    Arms,
    /// No decision if it is the last case that matches anything.
    Case,
    /// No decision if its `try` handles exception groups.
    Handler,

    /// Lends its name to the functions in it.
    Scope,
    /// The arguments of a call, which lends its name to the callbacks among them.
    Arguments,
    /// Changes nothing about what it holds.
    Parentheses,

    /// Starts a logical line.
    Line,
    /// Starts none, though another selector says so.
    NoLine,
    /// Its first child continues its line.
    Prefix,
    /// Braces that a formatter may add or drop: an only child continues the line around them.
    OptionalBraces,
    /// One name or literal, as every named leaf is.
    Word,
    /// No name or literal, though it is a named leaf or a [`Self::Word`].
    Filler,
    /// Neither it nor anything in it counts.
    Inert,
    /// Adds no line, since tools split and merge such statements at will.
    Import,
    /// Inert if it holds nothing but a plain string.
    Docstring,
    /// Inert, and may reserve the code that it stands on for test builds.
    Attribute,
    /// Only a test run holds it, if the condition before it is one that a runner alone makes true.
    Guarded,
    /// A token of a macro body that is not ordinary code.
    MacroToken,

    /// The body of a macro call, whether or not it is ordinary code.
    MacroBody,

    /// Declares a class, struct or interface.
    Type,
    /// Adds methods to a type that any file of the package may declare.
    Extension,
    /// Gives a type a second name.
    Alias,
    /// The name of a field or a method, if it stands directly in a type.
    Member,
    /// A field that has a position in place of a name.
    Positional,
    /// What an assignment sets: a field, if it is in a class body or belongs to the receiver.
    Target,
    /// Makes a constructor's parameter a field.
    Promotion,

    /// Holds one of the table's `silencers`, perhaps.
    Directive,

    /// Puts what it holds one level deeper.
    Nest,
    /// Stays on the level of its parent, as an `else if` does.
    Chained,
    /// The parameters from here on can only be given by name.
    NamedOnly,
    /// A name that a function binds, or a list of such names.
    Binder,
    /// The name of a member or an argument, though it is of the kind of a variable.
    Label,
    /// A type that has no bearing on what the code does.
    Annotation,
    /// A part of a string that is one token, whatever it holds.
    Text,
    /// Braces around a [`Self::Block`].
    Braces,
    /// May catch or receive an error, and drop it.
    Fallible,

    /// A body whose inside has no bearing on how the rest parses, so that a later version of the
    /// file can reuse its tree.
    Detachable,

    /// Holds a sequence of statements.
    Block,
    /// When it has run, so has its parent.
    Branch,
    Loop,
    /// Takes a `break`, but no `continue`.
    Switch,
    /// Leaves the function.
    Return,
    Break,
    Continue,
    /// Works only in the function where it stands.
    Anchored,
    /// An expression that can become the result of a function of its own.
    Expression,
}

/// What makes a field of a type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fields {
    /// Only a declaration, so one that is merely set is inherited.
    Declared,
    /// Also an assignment to a member of the receiver.
    SetOnReceiver,
    /// Also an assignment to a name in the body of the class.
    SetInClassOrOnReceiver,
}

impl Language {
    pub fn fields(self) -> Fields {
        match self {
            Self::Go | Self::Rust | Self::Svelte | Self::Tsx | Self::TypeScript | Self::Vue => {
                Fields::Declared
            }
            Self::JavaScript => Fields::SetOnReceiver,
            Self::Python => Fields::SetInClassOrOnReceiver,
        }
    }

    pub fn roles(self) -> &'static Table {
        match self {
            Self::Go => &go::TABLE,
            Self::JavaScript | Self::Svelte | Self::Tsx | Self::TypeScript | Self::Vue => {
                &ecmascript::TABLE
            }
            Self::Python => &python::TABLE,
            Self::Rust => &rust::TABLE,
        }
    }
}
