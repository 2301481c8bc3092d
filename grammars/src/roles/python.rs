//! Python. Complexity follows radon 6.

use super::Role::*;
use super::Table;

pub(super) static TABLE: Table = Table {
    decisions: &[
        (
            "if",
            "if_statement, *_comprehension > if_clause, generator_expression > if_clause",
        ),
        ("elif", "elif_clause"),
        ("conditional expression", "conditional_expression > 'if'"),
        ("for", "for_statement, for_in_clause"),
        ("while", "while_statement"),
        ("else of a loop", "for_statement > else_clause"),
        ("else of a loop", "while_statement > else_clause"),
        ("except", "except_clause"),
        ("else of a try", "try_statement > else_clause"),
        ("case", "case_clause, ERROR > 'case'"),
        ("assert", "assert_statement"),
        ("and", "boolean_operator > 'and'"),
        ("or", "boolean_operator > 'or'"),
    ],
    roles: &[
        (Function, "function_definition"),
        (Closure, "lambda"),
        (ClassBody, "class_definition"),
        (
            Muted,
            "assert_statement > *, decorator, parameters, function_definition > return_type:,
             function_definition > type_parameters:, class_definition > superclasses:",
        ),
        (Case, "case_clause"),
        (Handler, "except_clause, try_statement > else_clause"),
        (Scope, "assignment, pair"),
        (Arguments, "argument_list"),
        (Parentheses, "parenthesized_expression"),
        (
            Line,
            "module > *, block > *, decorator, function_definition, class_definition,
             elif_clause, except_clause",
        ),
        (Prefix, "decorated_definition"),
        (Word, "string, concatenated_string"),
        (
            Filler,
            "concatenated_string > string, string_start, string_content, string_end,
             escape_sequence, escape_interpolation",
        ),
        (Inert, "comment, line_continuation"),
        (Docstring, "expression_statement"),
        (Block, "module, block"),
        (
            Branch,
            "function_definition > body:, for_statement > body:, while_statement > body:,
             if_statement > consequence:, if_statement > alternative:, elif_clause > block,
             else_clause > block, match_statement > block, case_clause, case_clause > block",
        ),
        (Loop, "for_statement, while_statement"),
        (Return, "return_statement"),
        (Break, "break_statement"),
        (Continue, "continue_statement"),
        (
            Anchored,
            "nonlocal_statement, global_statement, named_expression",
        ),
        (
            Expression,
            "boolean_operator, conditional_expression, *_comprehension, dictionary, list, call",
        ),
    ],
    branch_words: &[
        "if", "elif", "for", "while", "except", "assert", "and", "or",
    ],
    separator: ".",
    cr_ends_line: true,
};
