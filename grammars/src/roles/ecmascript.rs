//! JavaScript, TypeScript and TSX. Complexity follows the classic variant of ESLint 9's rule.

use super::Role::*;
use super::Table;

pub(super) static TABLE: Table = Table {
    decisions: &[
        ("if", "if_statement"),
        ("?:", "ternary_expression > '?'"),
        ("for", "for_statement, for_in_statement"),
        ("while", "while_statement, do_statement"),
        ("case", "switch_case"),
        ("catch", "catch_clause"),
        ("&&", "binary_expression > '&&', '&&='"),
        ("||", "binary_expression > '||', '||='"),
        ("??", "binary_expression > '??', '??='"),
        ("?.", "optional_chain, call_expression > '?.'"),
        (
            "default value",
            "assignment_pattern, object_assignment_pattern, required_parameter > '=',
             optional_parameter > '='",
        ),
    ],
    roles: &[
        (
            Function,
            "function_declaration, function_expression, generator_function,
             generator_function_declaration, arrow_function, method_definition,
             class_static_block",
        ),
        (
            Initializer,
            "public_field_definition > value:, field_definition > value:",
        ),
        (
            Outside,
            "method_definition > decorator, method_definition > computed_property_name",
        ),
        (
            Scope,
            "class, class_declaration, abstract_class_declaration, internal_module, module,
             variable_declarator, assignment_expression, pair, public_field_definition,
             field_definition, jsx_attribute",
        ),
        (Arguments, "arguments"),
        (Parentheses, "parenthesized_expression, jsx_expression"),
        (
            Line,
            "*_statement, *_declaration, *_signature, variable_declarator, method_definition,
             class_body > *, enum_body > *, switch_case, switch_default, catch_clause,
             decorator, jsx_element, jsx_self_closing_element",
        ),
        (
            NoLine,
            "for_statement > initializer:, for_statement > condition:",
        ),
        (
            Prefix,
            "export_statement, ambient_declaration, lexical_declaration, variable_declaration,
             using_declaration",
        ),
        (OptionalBraces, "arrow_function > statement_block"),
        (Word, "string, template_string, regex, predefined_type"),
        (
            Filler,
            "string_fragment, escape_sequence, regex_pattern, regex_flags, optional_chain,
             jsx_text, html_character_reference, jsx_expression > string",
        ),
        (
            Inert,
            "comment, html_comment, hash_bang_line, empty_statement, jsx_closing_element",
        ),
        (
            Block,
            "program, statement_block, switch_case, switch_default, else_clause",
        ),
        (
            Branch,
            "*_function > body:, function_expression > body:, *_declaration > body:,
             method_definition > body:, for_statement > body:, for_in_statement > body:,
             while_statement > body:, if_statement > consequence:,
             else_clause",
        ),
        (
            Loop,
            "for_statement, for_in_statement, while_statement, do_statement",
        ),
        (Switch, "switch_statement"),
        (Return, "return_statement"),
        (Break, "break_statement"),
        (Continue, "continue_statement"),
        (Anchored, "super, import_statement, export_statement"),
        (
            Expression,
            "binary_expression, ternary_expression, object, array, call_expression,
             template_string, jsx_element, jsx_self_closing_element",
        ),
        (
            Type,
            "class, class_declaration, abstract_class_declaration, interface_declaration,
             type_alias_declaration > object_type",
        ),
        (
            Member,
            "method_definition > name:, public_field_definition > name:,
             field_definition > property:, method_signature > name:, property_signature > name:,
             abstract_method_signature > name:",
        ),
        (Target, "assignment_expression > left:"),
        (
            Promotion,
            "*_parameter > accessibility_modifier, *_parameter > 'readonly'",
        ),
        (Directive, "comment, predefined_type"),
    ],
    branch_words: &["if", "for", "while", "case", "catch", "&&", "||", "??"],
    silencers: &[
        "@ts-ignore",
        "@ts-nocheck",
        "@ts-expect-error",
        "any",
        "eslint-disable",
        "oxlint-disable",
        "tslint:disable",
        "biome-ignore",
        "deno-lint-ignore",
        "istanbul ignore",
        "c8 ignore",
        "v8 ignore",
        "node:coverage ignore",
        "node:coverage disable",
    ],
    receivers: &["this"],
    enumerations: &[],
    manifest: None,
    pattern_contexts: &[("", ""), ("class C {\n", "\n}")],
    separator: ".",
    cr_ends_line: true,
};
