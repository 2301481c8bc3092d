//! Rust: the `#[test]` family, rstest, test-case, proptest, insta, mockall and doctests.

use super::ApiRole::*;
use super::Shape::{Fixed, Ignored, Inner, Named, Plain};
use super::{ApiRole, LanguageTraits, ModuleSystem, Op, Shape, Table, TestVocabulary, Variant};

pub(super) fn vocabulary() -> TestVocabulary {
    let traits = LanguageTraits {
        test_prefixes: &[],
        has_strict_mocks: true,
        has_test_classes: false,
        suite_runner: None,
        has_inline_tests: true,
        needs_async_plugin: false,
        has_fixtures: true,
        has_decorators: false,
        has_configured_names: false,
        selects_by_label: false,
        has_test_attributes: true,
        has_assertion_chains: false,
        has_patterns: true,
        has_boolean_conditions: true,
        has_fixed_arity: true,
        has_constructors: false,
        break_ends_arm: false,
        matches_messages: false,
        format_ending: None,
        modules: ModuleSystem::ModuleTree,
        aliases: &[],
    };
    TestVocabulary::new(
        SHAPES,
        &[ASSERTIONS, STRUCTURE, MOCKS, LIBRARY],
        super::synonyms::RUST,
        traits,
    )
}

#[rustfmt::skip]
const SHAPES: Table<Shape> = &[
    ("match_block", Fixed(Op::Sequence, "exhaustive", "*")),
    ("identifier type_identifier primitive_type metavariable self super crate", Named(Op::Name, ".", "")),
    ("field_identifier", Named(Op::Text, ".", "")),
    ("integer_literal float_literal", Named(Op::Number, ".", "")),
    ("negative_literal", Fixed(Op::Unary, "-", "0")),
    ("boolean_literal", Named(Op::Constant, ".", "")),
    ("_", Fixed(Op::Name, "_", "")),
    ("tuple_expression unit_expression tuple_pattern slice_pattern arguments closure_parameters",
        Plain(Op::List, "*")),
    ("field_initializer", Plain(Op::Pair, "field value")),
    ("base_field_initializer", Plain(Op::Spread, "0")),
    ("remaining_field_pattern", Fixed(Op::Any, "..", "")),
    ("tuple_struct_pattern", Plain(Op::Call, "*")),
    ("range_pattern", Fixed(Op::Any, "some", "*")),
    ("field_expression", Named(Op::Member, "field", "value")),
    ("index_expression", Plain(Op::Index, "0 1")),
    ("binary_expression", Named(Op::Binary, "operator", "left right")),
    ("let_condition", Fixed(Op::Binary, "fits", "value pattern")),
    ("await_expression", Fixed(Op::Await, "await", "0")),
    ("closure_expression", Plain(Op::Function, "parameters body")),
    ("async_block", Plain(Op::Function, "- 0")),
    ("parameter", Plain(Op::Parameter, "pattern")),
    ("self_parameter", Fixed(Op::Name, "self", "")),
    ("impl_item", Named(Op::Class, "type", "trait body type")),
    ("trait_item", Named(Op::Class, "name", "- body")),
    ("struct_item enum_item union_item", Named(Op::Class, "name", "- - - body")),
    ("field_declaration", Plain(Op::Pair, "name type")),
    ("mod_item", Named(Op::Module, "name", "body")),
    ("let_declaration", Plain(Op::Let, "pattern value alternative")),
    ("const_item static_item", Plain(Op::Let, "name value")),
    ("type_item", Plain(Op::Let, "name type")),
    ("assignment_expression", Fixed(Op::Assign, "=", "left right")),
    ("compound_assignment_expr", Named(Op::Assign, "operator", "left right")),
    ("if_expression", Plain(Op::If, "condition consequence alternative")),
    ("for_expression", Plain(Op::For, "pattern value body")),
    ("while_expression loop_expression", Plain(Op::While, "condition body")),
    ("match_expression", Plain(Op::Match, "value body")),
    ("generic_function", Inner("function")),
    ("generic_type generic_type_with_turbofish", Inner("type")),
    ("else_clause parenthesized_expression unsafe_block", Inner("0")),
    ("reference_pattern ref_pattern mut_pattern captured_pattern", Inner("$")),
    ("return_expression", Plain(Op::Return, "0")),
    ("break_expression", Plain(Op::Break, "")),
    ("continue_expression", Plain(Op::Continue, "")),
    ("empty_statement visibility_modifier lifetime type_arguments extern_crate_declaration \
      mutable_specifier", Ignored),
];

#[rustfmt::skip]
const ASSERTIONS: Table<ApiRole> = &[
    ("*assert! *debug_assert! *prop_assert! *ensure!", Asserts("a")),
    ("*assert_eq! *debug_assert_eq! *prop_assert_eq! *assert_str_eq!", Asserts("a == b")),
    ("*assert_ne! *debug_assert_ne! *prop_assert_ne!", Asserts("a != b")),
    ("*assert_matches! *debug_assert_matches!", Asserts("a")),
    ("*matches!", Means("a")),
    ("*assert_none!", Asserts("a == None")),
    ("*assert_ok! *assert_some!", AssertsVariant(Variant::Ok)),
    ("*assert_err!", AssertsVariant(Variant::Err)),
    ("*assert_abs_diff_eq! *assert_relative_eq! *assert_approx_eq!",
        Asserts("lambda a, b, epsilon=1e-15, max_relative=0: a == near(b, epsilon, max_relative)")),
    ("*panic! *unreachable! *bail! *resume_unwind", Panics),
    (".success .failure .interrupted .code .stdout .stderr .stdout_eq .stderr_eq", AssertsAfter("assert")),
    (".unwrap .expect", Unwraps(Variant::Ok)),
    (".unwrap_or_else", Rescues(Variant::Ok)),
    (".unwrap_err .expect_err", Unwraps(Variant::Err)),
    (".is_ok .is_some", Means("a == Ok(_)")),
    (".is_ok_and .is_some_and", Satisfies(Variant::Ok)),
    (".is_err_and", Satisfies(Variant::Err)),
    (".ok", Means("ok(a)")),
    (".rev", Means("reversed(a)")),
    (".err", Means("err(a)")),
    (".is_err", Means("a == Err(_)")),
    (".is_none", Means("a == None")),
];

#[rustfmt::skip]
const STRUCTURE: Table<ApiRole> = &[
    ("@test @rstest @quickcheck @proptest @test_matrix", Test),
    ("@fixture", Fixture),
    ("@case @test_case", Row),
    ("@values", Values),
    ("@strategy", Draws),
    ("@ignore @no_run @compile_fail", Skip),
    ("@cfg *prop_assume!", SkipUnless),
    ("@cfg_attr", MarkIf),
    ("@should_panic", Throws),
    ("*catch_unwind", Swallows),
    ("*block_on *proptest! *with_settings! loom.model .scope thread.scope", Runs),
    ("*spawn *spawn_blocking *spawn_local *timeout", Spawns),
    ("*join!", Means("given")),
    ("process.exit", Exit),
];

/// mockall's, wiremock's and mockito's.
#[rustfmt::skip]
const MOCKS: Table<ApiRole> = &[
    (":expect", RecordsOwner),
    (":with :withf :withf_st", Takes),
    (":given :mock", Routes),
    (":respond_with :respond_with_err :named :with_priority :mount :mount_as_scoped :with_status \
      :with_header :with_body :with_body_from_file :with_body_from_request :with_chunked_body", Serves),
    (":expect_at_least", Repeats("[a, _]")),
    (":expect_at_most", Repeats("[0, a]")),
    (":times", Repeats("[a, a]")),
    (":once", Repeats("[1, 1]")),
    (":never", Repeats("[0, 0]")),
    (":returning :returning_st :return_const :return_once :in_sequence", Stub),
    ("always predicate.always", Means("_")),
];

#[rustfmt::skip]
const LIBRARY: Table<ApiRole> = &[
    ("*Ok *Some", Means("Ok(a)")),
    ("*Err", Means("Err(a)")),
    ("*None", Is("None")),
    (".clone .to_owned .to_string .into .as_str .as_ref .as_deref .as_slice .to_vec .iter \
      .into_iter .copied .cloned .collect *dbg! String.from Vec.from Box.new *AssertUnwindSafe *black_box",
        Means("a")),
    ("Vec.new", Means("[]")),
    ("String.new", Means("''")),
    (".len", Means("len(a)")),
    (".is_empty", Means("len(a) == 0")),
    (".abs f64.abs f32.abs", Means("abs(a)")),
    ("f64.EPSILON", Is("2.220446049250313e-16")),
    ("f32.EPSILON", Is("1.1920929e-7")),
    (".map", Maps),
    (".eq", Means("a == b")),
    (".contains", Means("b in a")),
    (".starts_with", Means("starts(a, b)")),
    (".ends_with", Means("ends(a, b)")),
    (".enumerate", Means("enumerate(a)")),
    (".zip", Means("zip(a, b)")),
    (".for_each .all", Each),
    (".push", Appends),
    (".pop .insert .remove .clear .sort .sort_unstable .dedup .truncate .retain .extend .reverse \
      .push_str .extend_from_slice", Mutates),
];
