//! The operations, operators and wildcards that all languages share.
//!
//! A term is labelled with the name of one of these. Names enter the hashes that waivers hold, so
//! they do not change.

/// Declares an enum whose variants each have a name.
macro_rules! named {
    ($(#[$doc:meta])* $kind:ident { $($(#[$note:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $kind {
            $($(#[$note])* $variant,)*
        }

        impl $kind {
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

named! {
    /// An operation that the analyser knows something about. A meaning may name others, such as
    /// `visible(a)`, each of which is equal only to itself.
    Builtin {
        // Relations between two operands.
        Starts = "starts",
        Ends = "ends",
        Matches = "matches",
        Instance = "instance",
        /// JavaScript's `==`.
        Coerced = "coerced",
        /// `difference(one, [other, options…])` is empty where the two are equal.
        Difference = "difference",
        /// `compared(value, options…)` is what the options of such a comparison leave of a value.
        Compared = "compared",

        // Patterns.
        /// `near(value, absolute, relative)`
        Near = "near",
        /// Any value of the kind that its operands describe.
        OneOf = "some",
        /// A map that may have further keys.
        Partial = "partial",
        /// The same for each map inside it too.
        PartialThroughout = "like",

        // Results and options. `Some` counts as `Ok`.
        Ok = "Ok",
        Err = "Err",
        InOk = "in Ok",
        InErr = "in Err",
        /// A result's value, as an option.
        OkAsOption = "ok",
        /// A result's error, as an option.
        ErrAsOption = "err",

        // Numbers and texts.
        Abs = "abs",
        Round = "round",
        Bool = "bool",
        Number = "number",
        Text = "text",
        Type = "type",
        /// `format(pattern, values)`
        Format = "format",
        /// `printf(pattern, values)`, with Go's verbs.
        Printf = "printf",
        /// A text as a regular expression.
        Escaped = "escaped",
        /// The value that an inline snapshot shows.
        Printed = "printed",

        // Collections.
        Len = "len",
        /// Every item holds.
        All = "all",
        Range = "range",
        Items = "items",
        Keys = "keys",
        Values = "values",
        Enumerate = "enumerate",
        Zip = "zip",
        Reversed = "reversed",
        /// All items but the first.
        Tail = "tail",
        /// The items as a list.
        Listed = "listed",
        Sorted = "sorted",
        /// What stands for a file: a text as a `Path`, and anything else as it is.
        Path = "path",
        /// Named arguments as a map.
        Dict = "dict",

        // Stand-ins.
        /// A mock that the test made, with the answers that it was given.
        StandIn = "stand-in",
        /// The list of a stand-in's calls.
        Log = "log",
        /// How often a stand-in was called.
        Calls = "calls",
        /// What a stand-in was called with.
        Arguments = "arguments",

        // What the interpreter puts where it knows no value.
        /// The error that its operand fails with.
        Error = "error",
        /// Any one item of its operand.
        Each = "each",
        /// `row(variable, value)`, in a loop or a table that is read as written.
        Row = "row",
        HasItems = "has items",
        /// A function that was handed to other code, with what it gives.
        Function = "function",
        /// What other code passes a callback at this position.
        Parameter = "parameter",
        /// The result of a call of a function that is already running.
        Recursion = "recursion",
        /// A value that other code may have changed since.
        Changed = "changed",
        Unknown = "unknown",
        /// The module of this name cannot be imported.
        Missing = "missing",
        /// What a Go example prints.
        Output = "output",
    }
}

named! {
    /// An operator that the analyser knows something about, in its one spelling.
    Operator {
        And = "and",
        Or = "or",
        Not = "not",
        /// JavaScript's `??`.
        OrIfAbsent = "??",
        Equal = "==",
        NotEqual = "!=",
        Less = "<",
        AtMost = "<=",
        Greater = ">",
        AtLeast = ">=",
        In = "in",
        NotIn = "not in",
        /// The left side fits the pattern on the right.
        Fits = "fits",
        InstanceOf = "instanceof",
        TypeOf = "typeof",
        Void = "void",
        Plus = "+",
        Minus = "-",
        /// Also a dereference.
        Times = "*",
        Power = "**",
        Divide = "/",
        FloorDivide = "//",
        Remainder = "%",
        /// A reference through which the operand may be changed.
        Reference = "&",
    }
}

named! {
    /// A part of an expected value that many values fit.
    Wildcard {
        Anything = "_",
        /// Any further fields or items.
        Rest = "..",
        Near = "near",
        OneOf = "some",
    }
}

/// One of the two sides of a result or an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    Ok,
    Err,
}

impl Variant {
    /// The variant that `constructor` makes.
    pub fn made_by(constructor: Builtin) -> Option<Self> {
        [Self::Ok, Self::Err]
            .into_iter()
            .find(|variant| variant.constructor() == constructor)
    }

    pub fn constructor(self) -> Builtin {
        match self {
            Self::Ok => Builtin::Ok,
            Self::Err => Builtin::Err,
        }
    }

    pub fn contents(self) -> Builtin {
        match self {
            Self::Ok => Builtin::InOk,
            Self::Err => Builtin::InErr,
        }
    }
}
