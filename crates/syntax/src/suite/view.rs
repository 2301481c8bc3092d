//! Typed views over [`Term`]: the one place that knows which part of a term is which.
//!
//! `term.as_call()` gives a [`Call`] if the term is one, and [`Term::view`] gives whichever view
//! fits. A view is `Copy` and dereferences to its term. A part that was left out is
//! [`Term::nothing`].

use std::ops::Deref;

use sprag_grammars::testing::{Builtin, Op, Operator, Wildcard};

use super::Term;

/// Declares a view for each kind of term. `name: 0` is one part, and `..name: 1` the parts from
/// there on.
macro_rules! views {
    ($(
        $(#[$doc:meta])*
        $view:ident = $op:ident, $cast:ident {
            $($(#[$note:meta])* $part:ident: $at:literal,)*
            $(..$rest:ident: $from:literal,)?
        }
    )*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy)]
            pub struct $view<'t>(&'t Term);

            impl<'t> $view<'t> {
                pub fn term(self) -> &'t Term {
                    self.0
                }

                $($(#[$note])* pub fn $part(self) -> &'t Term {
                    self.0.part($at)
                })*

                $(pub fn $rest(self) -> &'t [Term] {
                    self.0.parts.get($from..).unwrap_or_default()
                })?
            }

            impl Deref for $view<'_> {
                type Target = Term;

                fn deref(&self) -> &Term {
                    self.0
                }
            }
        )*

        /// A term by its kind.
        #[derive(Clone, Copy)]
        pub enum View<'t> {
            $($view($view<'t>),)*
            /// A leaf, or a term whose parts are all alike, such as a list or a block.
            Plain(Op),
        }

        impl Term {
            pub fn view(&self) -> View<'_> {
                match self.op {
                    $(Op::$op => View::$view($view(self)),)*
                    op => View::Plain(op),
                }
            }

            $(pub fn $cast(&self) -> Option<$view<'_>> {
                (self.op == Op::$op).then_some($view(self))
            })*
        }
    };
}

views! {
    /// A list or a map, whichever its type says.
    Record = Record, as_record { of_type: 0, ..items: 1, }
    /// An entry of a map, or a named argument.
    Pair = Pair, as_pair { key: 0, value: 1, }
    Spread = Spread, as_spread { operand: 0, }
    Member = Member, as_member { owner: 0, }
    Index = Index, as_index { owner: 0, key: 1, ..keys: 1, }
    Call = Call, as_call { callee: 0, first_argument: 1, ..arguments: 1, }
    Unary = Unary, as_unary { operand: 0, }
    Binary = Binary, as_binary { left: 0, right: 1, }
    Await = Await, as_await { operand: 0, }
    Function = Function, as_function {
        parameter_list: 0,
        body: 1,
        /// Those of a Rust macro that has to be expanded.
        macro_rules: 3,
    }
    Parameter = Parameter, as_parameter { pattern: 0, default: 1, }
    /// A type, or more methods for one.
    Class = Class, as_class {
        /// A list of base classes, or the interface that it implements.
        bases: 0,
        body: 1,
        /// The type that it adds methods to.
        extended_type: 2,
        fields: 3,
    }
    Module = Module, as_module {
        /// Nothing where another file holds it.
        body: 0,
    }
    /// An item with its decorators or attributes.
    Marked = Marked, as_marked { mark_list: 0, item: 1, }
    Import = Import, as_import { ..path: 0, }
    /// An example in documentation.
    Example = Example, as_example { ..flags: 0, }
    /// An expression whose value is dropped.
    Statement = Statement, as_statement { expression: 0, }
    Let = Let, as_let {
        pattern: 0,
        value: 1,
        /// What runs if the value does not fit.
        otherwise: 2,
    }
    Assign = Assign, as_assign { target: 0, value: 1, }
    /// A branch, or once evaluated a choice between two values.
    If = If, as_if { condition: 0, then: 1, otherwise: 2, }
    For = For, as_for { pattern: 0, items: 1, body: 2, }
    While = While, as_while { condition: 0, body: 1, }
    Match = Match, as_match { subject: 0, arm_list: 1, }
    Arm = Arm, as_arm { pattern: 0, condition: 1, ..statements: 2, }
    Try = Try, as_try { body: 0, ..clauses: 1, }
    Catch = Catch, as_catch { error_type: 0, binding: 1, body: 2, }
    With = With, as_with { context: 0, binding: 1, body: 2, }
    Return = Return, as_return { value: 0, }
    Yield = Yield, as_yield { value: 0, }
    Throw = Throw, as_throw { error: 0, }
    /// Something that the test code does not define.
    Symbol = Symbol, as_symbol {
        /// Another symbol, the text of a module's specifier, or nothing for a global.
        owner: 0,
    }
    /// A [`Builtin`] with its operands, or an operation that is known only by its name.
    Operation = Builtin, as_operation { operand: 0, second_operand: 1, ..operands: 0, }
}

impl<'t> Pair<'t> {
    pub fn name(self) -> &'t str {
        &self.key().label
    }
}

impl<'t> Member<'t> {
    pub fn name(self) -> &'t str {
        &self.0.label
    }
}

impl<'t> Call<'t> {
    /// The tokens of a call of a Rust macro that the suite may define.
    pub fn macro_tokens(self) -> Option<&'t Term> {
        self.callee().parts.first().filter(|tokens| tokens.exists())
    }
}

impl Spread<'_> {
    /// Python's `**options`, as a parameter.
    pub fn takes_named(self) -> bool {
        &*self.label == "named"
    }
}

impl<'t> Function<'t> {
    /// Empty unless it declares one.
    pub fn name(self) -> &'t str {
        &self.0.label
    }

    pub fn parameters(self) -> &'t [Term] {
        &self.parameter_list().parts
    }

    pub fn is_async(self) -> bool {
        self.0.part(2).exists()
    }
}

impl<'t> Marked<'t> {
    pub fn marks(self) -> &'t [Term] {
        &self.mark_list().parts
    }
}

impl<'t> Match<'t> {
    pub fn arms(self) -> impl Iterator<Item = Arm<'t>> {
        self.arm_list().parts.iter().filter_map(Term::as_arm)
    }

    /// Whether the last arm takes whatever the others leave.
    pub fn is_exhaustive(self) -> bool {
        !self.arm_list().label.is_empty()
    }
}

/// A number with its tolerances.
#[derive(Clone, Copy)]
pub struct Near<'t> {
    pub centre: &'t Term,
    pub absolute: &'t Term,
    pub relative: &'t Term,
}

impl<'t> Near<'t> {
    pub fn of(term: &'t Term) -> Option<Self> {
        (term.wildcard() == Some(Wildcard::Near)).then(|| Self {
            centre: term.part(0),
            absolute: term.part(1),
            relative: term.part(2),
        })
    }
}

/// What several kinds of term have in common.
impl Term {
    pub fn builtin(&self) -> Option<Builtin> {
        Builtin::named(&self.as_operation()?.label)
    }

    pub fn is_builtin(&self, builtin: Builtin) -> bool {
        self.is(Op::Builtin, builtin.name())
    }

    /// The first operand, if this is that operation.
    pub fn operand_of(&self, builtin: Builtin) -> Option<&Self> {
        self.is_builtin(builtin).then(|| self.part(0))
    }

    /// Of a unary or a binary term.
    pub fn operator(&self) -> Option<Operator> {
        match self.op {
            Op::Unary | Op::Binary => Operator::named(&self.label),
            _ => None,
        }
    }

    /// Both sides, if `operator` joins them.
    pub fn sides_of(&self, operator: Operator) -> Option<(&Self, &Self)> {
        self.is(Op::Binary, operator.name())
            .then(|| (self.part(0), self.part(1)))
    }

    /// The operand of a `not`.
    pub fn negated(&self) -> Option<&Self> {
        self.is(Op::Unary, Operator::Not.name())
            .then(|| self.part(0))
    }

    pub fn wildcard(&self) -> Option<Wildcard> {
        match self.op {
            Op::Any => Wildcard::named(&self.label),
            _ => None,
        }
    }

    /// What a member, an index or a symbol is taken from. Nothing for other terms.
    pub fn owner(&self) -> &Self {
        match self.op {
            Op::Member | Op::Index | Op::Symbol => self.part(0),
            _ => Self::nothing(),
        }
    }

    /// The item under its marks, or itself.
    pub fn unmarked(&self) -> &Self {
        self.as_marked().map_or(self, Marked::item)
    }

    /// Its decorators or attributes, if it has any.
    pub fn marks(&self) -> &[Self] {
        self.as_marked().map_or(&[], Marked::marks)
    }

    /// The expression of a statement, or itself.
    pub fn without_statement(&self) -> &Self {
        self.as_statement().map_or(self, Statement::expression)
    }
}
