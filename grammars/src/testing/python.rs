//! Python: pytest, unittest and Hypothesis.

use super::Shape::{Fixed, Ignored, Inner, Named, Plain};
use super::Word::*;
use super::{Dialect, Habits, Op, Shape, Table, Word};

pub(super) fn dialect() -> Dialect {
    let habits = Habits {
        test_prefix: Some("test"),
        has_fixtures: true,
        is_typed: false,
        matches_messages: true,
        aliases: &[("mocker", "mock"), ("cls", "self")],
    };
    Dialect::new(SHAPES, &[ASSERTIONS, STRUCTURE, LIBRARY], habits)
}

#[rustfmt::skip]
const SHAPES: Table<Shape> = &[
    ("module block", Plain(Op::Sequence, "*")),
    ("identifier", Named(Op::Name, ".", "")),
    ("integer float", Named(Op::Number, ".", "")),
    ("true", Fixed(Op::Constant, "true", "")),
    ("false", Fixed(Op::Constant, "false", "")),
    ("none", Fixed(Op::Constant, "null", "")),
    ("concatenated_string", Plain(Op::Template, "*")),
    ("interpolation", Inner("expression")),
    ("list tuple set expression_list pattern_list tuple_pattern list_pattern argument_list \
      parameters lambda_parameters", Plain(Op::List, "*")),
    ("dictionary", Plain(Op::Map, "*")),
    ("pair", Plain(Op::Pair, "key value")),
    ("list_splat dictionary_splat list_splat_pattern dictionary_splat_pattern", Plain(Op::Spread, "0")),
    ("attribute", Named(Op::Member, "attribute", "object")),
    ("subscript", Plain(Op::Index, "value subscript*")),
    ("not_operator", Fixed(Op::Unary, "not", "argument")),
    ("unary_operator", Named(Op::Unary, "operator", "argument")),
    ("binary_operator boolean_operator", Named(Op::Binary, "operator", "left right")),
    ("await", Fixed(Op::Await, "await", "0")),
    ("lambda", Plain(Op::Function, "parameters body")),
    ("default_parameter typed_default_parameter", Plain(Op::Parameter, "name value")),
    ("class_definition", Named(Op::Class, "name", "superclasses body")),
    ("expression_statement", Plain(Op::Statement, "0")),
    ("assignment", Plain(Op::Let, "left right")),
    ("named_expression", Plain(Op::Let, "name value")),
    ("augmented_assignment", Named(Op::Assign, "operator", "left right")),
    ("delete_statement", Fixed(Op::Assign, "=", "0")),
    ("nonlocal_statement global_statement", Fixed(Op::Assign, "shared", "0")),
    ("conditional_expression", Plain(Op::If, "1 0 2")),
    ("for_statement", Plain(Op::For, "left right body")),
    ("while_statement", Plain(Op::While, "condition body")),
    ("match_statement", Plain(Op::Match, "subject body")),
    ("case_clause", Plain(Op::Arm, "0 guard consequence")),
    ("try_statement", Plain(Op::Try, "*")),
    ("else_clause", Inner("body")),
    ("finally_clause parenthesized_expression decorator typed_parameter as_pattern_target \
      if_clause", Inner("0")),
    ("return_statement", Plain(Op::Return, "0")),
    ("yield", Plain(Op::Yield, "0")),
    ("break_statement", Plain(Op::Break, "")),
    ("continue_statement", Plain(Op::Continue, "")),
    ("raise_statement", Plain(Op::Throw, "0")),
    ("pass_statement type future_import_statement keyword_separator positional_separator \
      line_continuation type_alias_statement", Ignored),
];

#[rustfmt::skip]
const ASSERTIONS: Table<Word> = &[
    ("assert *assertTrue *assert_", Asserts("a")),
    ("*assertFalse", Asserts("not a")),
    ("*assertEqual *assertEquals *assertIs *assertListEqual *assertTupleEqual *assertDictEqual \
      *assertSetEqual *assertSequenceEqual *assertMultiLineEqual *assert_equal *assert_array_equal",
        Asserts("lambda first, second: first == second")),
    ("*assertNotEqual *assertIsNot", Asserts("a != b")),
    ("*assertIsNone", Asserts("a == None")),
    ("*assertIsNotNone", Asserts("a != None")),
    ("*assertIn", Asserts("a in b")),
    ("*assertNotIn", Asserts("a not in b")),
    ("*assertIsInstance", Asserts("instance(a, b)")),
    ("*assertNotIsInstance", Asserts("not instance(a, b)")),
    ("*assertGreater", Asserts("a > b")),
    ("*assertGreaterEqual", Asserts("a >= b")),
    ("*assertLess", Asserts("a < b")),
    ("*assertLessEqual", Asserts("a <= b")),
    ("*assertRegex", Asserts("matches(a, b)")),
    ("*assertNotRegex", Asserts("not matches(a, b)")),
    ("*assertCountEqual", Asserts("sorted(a) == sorted(b)")),
    ("*assertAlmostEqual",
        Asserts("lambda a, b, places=7, msg=0, delta=0: a == near(b, delta if delta else 0.5 * 10 ** -places, 0)")),
    ("*assert_allclose", Asserts("lambda actual, desired, rtol=1e-7, atol=0: actual == near(desired, atol, rtol)")),
    (".assert_called .assert_awaited", Asserts("calls(a) != 0")),
    (".assert_not_called .assert_not_awaited", Asserts("calls(a) == 0")),
    (".assert_called_once .assert_awaited_once", Asserts("calls(a) == 1")),
    (".assert_called_with .assert_awaited_with", Asserts("calls(a) != 0 and arguments(a) == rest")),
    (".assert_called_once_with .assert_awaited_once_with", Asserts("calls(a) == 1 and arguments(a) == rest")),
    ("pytest.raises pytest.warns pytest.deprecated_call *assertRaises *assertRaisesRegex \
      *assertWarns *assertWarnsRegex", Raises),
    (".match", Asserts("matches(a, b)")),
    ("pytest.fail self.fail", Fail),
    ("pytest.approx", Means("lambda expected, rel=0, abs=0: near(expected, abs, rel if rel or abs else 1e-6)")),
    ("math.isclose", Means("lambda a, b, rel_tol=1e-9, abs_tol=0: a == near(b, abs_tol, rel_tol)")),
    ("mock.ANY", Is("_")),
];

#[rustfmt::skip]
const STRUCTURE: Table<Word> = &[
    ("@fixture", Fixture),
    ("@usefixtures", Uses),
    ("@parametrize @expand", Table),
    ("@example", Row),
    ("@given", Draws),
    ("@skip @expectedFailure pytest.skip pytest.xfail pytest.importorskip *skipTest *SkipTest \
      skip.Exception", Skip),
    ("@skipif @skipIf @xfail", SkipIf),
    ("@skipUnless hypothesis.assume", SkipUnless),
    ("@only", Focus),
    ("setUp asyncSetUp setUpClass setUpModule setup_method setup_class setup_function \
      setup_module tearDown asyncTearDown teardown_method teardown_function", Hook),
    ("pytestmark", Marks),
    ("__test__", Collects),
    ("mock.patch patch.object patch.multiple monkeypatch.setattr monkeypatch.setitem setattr", Mock),
    ("*Mock *MagicMock *AsyncMock *create_autospec *SimpleNamespace", Double),
    ("contextlib.suppress *Thread *Timer .submit", Swallows),
    ("asyncio.run anyio.run trio.run .run_until_complete", Runs),
    ("sys.exit os._exit pytest.exit exit quit", Exit),
];

#[rustfmt::skip]
const LIBRARY: Table<Word> = &[
    ("=call_count", Means("calls(a)")),
    ("len", Means("len(a)")),
    ("str", Means("text(a)")),
    ("abs", Means("abs(a)")),
    ("all", Means("all(a)")),
    ("sorted", Means("sorted(a, b)")),
    ("type", Means("type(a)")),
    ("range", Means("range(a, b, c)")),
    ("enumerate", Means("enumerate(a)")),
    ("zip", Means("zip(a, b, c)")),
    (".items", Means("items(a)")),
    ("isinstance", Means("instance(a, b)")),
    (".startswith", Means("starts(a, b)")),
    (".endswith", Means("ends(a, b)")),
    ("re.search", Means("matches(b, a)")),
    ("re.escape", Means("escaped(a)")),
    ("re.compile", Means("a")),
    ("typing.cast", Means("b")),
    ("pytest.param", Row),
    (".append", Appends),
    (".extend .insert .pop .remove .clear .sort .reverse .update .add .discard .setdefault", Mutates),
];
