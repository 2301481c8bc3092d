//! Go. Complexity follows gocyclo.

use super::Role::*;
use super::Table;

pub(super) static TABLE: Table = Table {
    decisions: &[
        ("if", "if_statement"),
        ("for", "for_statement"),
        ("case", "expression_case, type_case, communication_case"),
        ("&&", "binary_expression > '&&'"),
        ("||", "binary_expression > '||'"),
    ],
    roles: &[
        (Function, "function_declaration, method_declaration"),
        (Closure, "func_literal"),
        (Scope, "var_spec, keyed_element"),
        (Arguments, "argument_list"),
        (
            Parentheses,
            "parenthesized_expression, expression_list, literal_element",
        ),
        (
            Line,
            "statement_list > *, package_clause, function_declaration, method_declaration,
             *_spec, type_alias, *_case, field_declaration, method_elem,
             if_statement > if_statement, labeled_statement > *",
        ),
        (
            NoLine,
            "var_declaration, const_declaration, type_declaration, label_name",
        ),
        (Word, "interpreted_string_literal, raw_string_literal"),
        (Filler, "*_literal_content, escape_sequence"),
        (Import, "import_declaration"),
        (Inert, "comment, empty_statement"),
        (Detachable, "block, literal_value, field_declaration_list"),
        (Block, "statement_list"),
        (
            Branch,
            "block, statement_list, *_case, if_statement > if_statement",
        ),
        (Loop, "for_statement"),
        (Switch, "*_switch_statement, select_statement"),
        (Return, "return_statement"),
        (Break, "break_statement"),
        (Continue, "continue_statement"),
        (
            Anchored,
            "defer_statement, goto_statement, fallthrough_statement",
        ),
        (
            Expression,
            "binary_expression, composite_literal, func_literal",
        ),
        (Type, "type_spec"),
        (Extension, "method_declaration"),
        (Alias, "type_alias"),
        (
            Member,
            "field_declaration > name:, method_elem > name:, method_declaration > name:",
        ),
        (Positional, "field_declaration > type:"),
        (Directive, "comment"),
        (
            Nest,
            "if_statement, for_statement, *_switch_statement, select_statement",
        ),
        (Chained, "if_statement > if_statement"),
        (
            Binder,
            "*parameter_declaration > name:, var_spec > name:, const_spec > name:,
             short_var_declaration > left:, range_clause > left:, function_declaration > name:",
        ),
        (Braces, "block"),
        (
            Fallible,
            "if_statement, assignment_statement, short_var_declaration",
        ),
    ],
    branch_words: &["if", "for", "case", "&&", "||"],
    silencers: &[
        "nolint",
        "lint:ignore",
        "lint:file-ignore",
        "nosec",
        "revive:disable",
        "gocyclo:ignore",
        "coverage-ignore",
    ],
    signs: crate::signs::GO,
    receivers: &[],
    enumerations: &[],
    manifest: None,
    pattern_contexts: &[("func f() {\n", "\n}"), ("", "\n")],
    empty_body: "{}",
    separator: ".",
    cr_ends_line: false,
};
