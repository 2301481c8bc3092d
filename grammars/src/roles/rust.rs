//! Rust.

use super::Role::*;
use super::Table;

pub(super) static TABLE: Table = Table {
    decisions: &[
        ("if", "if_expression"),
        ("let … else", "let_declaration > 'else'"),
        ("while", "while_expression"),
        ("for", "for_expression"),
        ("loop", "loop_expression"),
        ("&&", "binary_expression > '&&', let_chain > '&&'"),
        ("||", "binary_expression > '||'"),
        ("match guard", "match_pattern > 'if'"),
    ],
    roles: &[
        (Function, "function_item"),
        (Closure, "closure_expression, async_block"),
        (Initializer, "macro_rule"),
        (Arms, "match_block"),
        (
            Scope,
            "impl_item, trait_item, mod_item, const_item, static_item, macro_definition",
        ),
        (Arguments, "arguments"),
        (Parentheses, "parenthesized_expression"),
        (
            Line,
            "source_file > *, declaration_list > *, block > *, match_arm, field_declaration,
             enum_variant, macro_rule, token_tree > ';'",
        ),
        (NoLine, "block > label"),
        (
            OptionalBraces,
            "match_arm > block, closure_expression > block, macro_invocation > block",
        ),
        (Word, "string_literal, raw_string_literal, boolean_literal"),
        (Filler, "string_content, escape_sequence, mutable_specifier"),
        (
            Inert,
            "line_comment, block_comment, shebang, empty_statement, visibility_modifier",
        ),
        (Import, "use_declaration"),
        (Attribute, "attribute_item, inner_attribute_item"),
        (MacroToken, "token_tree > _, token_repetition > _"),
        (
            Detachable,
            "function_item > body:, closure_expression > block, declaration_list,
             field_declaration_list, enum_variant_list",
        ),
        (Block, "block"),
        (
            Branch,
            "function_item > body:, closure_expression > body:, *_expression > block,
             else_clause, else_clause > *, match_block, match_arm, match_arm > value:,
             expression_statement > *",
        ),
        (Loop, "for_expression, while_expression, loop_expression"),
        (Return, "return_expression"),
        (Break, "break_expression"),
        (Continue, "continue_expression"),
        (
            Anchored,
            "token_tree > 'return', token_tree > 'break', token_tree > 'continue'",
        ),
        (
            Expression,
            "if_expression, match_expression, binary_expression, call_expression,
             struct_expression, match_arm > value:, closure_expression > body:",
        ),
        (
            MacroBody,
            "macro_invocation > token_tree, macro_invocation > block,
             macro_invocation > array_expression",
        ),
        (Type, "struct_item, union_item, enum_item, trait_item"),
        (Extension, "impl_item"),
        (
            Alias,
            "source_file > type_item, block > type_item, declaration_list > type_item",
        ),
        (
            Member,
            "field_declaration > name:, function_item > name:, function_signature_item > name:",
        ),
        (Positional, "ordered_field_declaration_list > type:"),
        (Directive, "attribute_item, inner_attribute_item"),
        (
            Nest,
            "if_expression, match_expression, for_expression, while_expression, loop_expression",
        ),
        (Chained, "else_clause > if_expression"),
        (
            Binder,
            "parameter > pattern:, let_declaration > pattern:, for_expression > pattern:,
             closure_parameters > identifier, *_pattern > identifier, function_item > name:",
        ),
        (
            Label,
            "scoped_identifier > identifier, macro_invocation > macro:",
        ),
        (
            Fallible,
            "match_arm, let_declaration, let_condition, field_expression > field:",
        ),
    ],
    branch_words: &["if", "while", "for", "loop", "match", "&&", "||"],
    silencers: &["allow", "expect", "coverage"],
    signs: crate::signs::RUST,
    receivers: &["self", "Self"],
    enumerations: &[],
    manifest: Some("Cargo.toml"),
    pattern_contexts: &[("fn f() {\n", "\n}"), ("", "")],
    empty_body: "{}",
    separator: "::",
    cr_ends_line: false,
};
