//! Go: `testing`, testify, Ginkgo, Gomega, gomock and `is`.

use super::ApiRole::*;
use super::Shape::{Fixed, Ignored, Inner, Named, Plain};
use super::{ApiRole, LanguageTraits, ModuleSystem, Op, Operator, Shape, Table, TestVocabulary};

pub(super) fn vocabulary() -> TestVocabulary {
    let traits = LanguageTraits {
        // Without `-fuzz`, a fuzz target still runs on each of its seeds.
        test_prefixes: &["Test", "Fuzz"],
        has_strict_mocks: true,
        has_test_classes: false,
        suite_runner: Some("suite.Run"),
        has_inline_tests: false,
        needs_async_plugin: false,
        has_fixtures: false,
        has_decorators: false,
        has_configured_names: false,
        selects_by_label: false,
        has_test_attributes: false,
        has_assertion_chains: true,
        has_patterns: false,
        has_boolean_conditions: true,
        has_fixed_arity: true,
        has_constructors: false,
        break_ends_arm: true,
        matches_messages: false,
        format_ending: Some('f'),
        modules: ModuleSystem::Packages,
        aliases: &[("require", "assert"), ("self", "assert")],
    };
    TestVocabulary::new(
        SHAPES,
        &[ASSERTIONS, GOMEGA, STRUCTURE, GINKGO, MOCKS, LIBRARY],
        super::synonyms::GO,
        traits,
    )
}

#[rustfmt::skip]
const SHAPES: Table<Shape> = &[
    ("statement_list import_declaration import_spec_list var_declaration var_spec_list \
      const_declaration type_declaration", Plain(Op::Sequence, "*")),
    ("block", Plain(Op::Block, "*")),
    ("identifier type_identifier package_identifier field_identifier", Named(Op::Name, ".", "")),
    ("int_literal float_literal", Named(Op::Number, ".", "")),
    ("true false", Named(Op::Constant, ".", "")),
    ("nil", Fixed(Op::Constant, "null", "")),
    ("argument_list", Plain(Op::List, "*")),
    ("variadic_argument", Plain(Op::Spread, "0")),
    ("selector_expression", Named(Op::Member, "field", "operand")),
    ("qualified_type", Named(Op::Member, "name", "package")),
    ("index_expression", Plain(Op::Index, "operand index")),
    ("unary_expression", Named(Op::Unary, "operator", "operand")),
    ("binary_expression", Named(Op::Binary, "operator", "left right")),
    ("slice_type array_type implicit_length_array_type", Plain(Op::List, "element")),
    ("map_type", Plain(Op::Pair, "key value")),
    ("type_spec type_alias", Plain(Op::Let, "name type")),
    ("expression_statement", Plain(Op::Statement, "0")),
    ("assignment_statement", Named(Op::Assign, "operator", "left right")),
    ("literal_element parenthesized_expression pointer_type defer_statement", Inner("0")),
    ("type_conversion_expression type_assertion_expression", Inner("operand")),
    ("labeled_statement", Inner("$")),
    ("return_statement", Plain(Op::Return, "0")),
    ("break_statement", Named(Op::Break, "0", "")),
    ("continue_statement", Plain(Op::Continue, "")),
    ("package_clause empty_statement", Ignored),
];

#[rustfmt::skip]
const ASSERTIONS: Table<ApiRole> = &[
    ("assert.True", Asserts("a")),
    ("assert.False", Asserts("not a")),
    ("assert.Equal assert.Exactly assert.EqualValues assert.Same assert.JSONEq", Asserts("b == a")),
    ("assert.NotEqual assert.NotEqualValues", Asserts("b != a")),
    ("assert.Nil assert.NoError", Asserts("a == None")),
    ("assert.NotNil assert.Error", Asserts("a != None")),
    ("assert.EqualError", Asserts("a != None and a.Error() == b")),
    ("assert.ErrorContains", Asserts("a != None and b in a.Error()")),
    ("assert.ErrorIs", Asserts("a == b")),
    ("assert.NotErrorIs", Asserts("a != b")),
    ("assert.ErrorAs", Asserts("a[1]")),
    ("assert.Eventually", Polls),
    ("assert.Empty", Asserts("len(a) == 0")),
    ("assert.NotEmpty", Asserts("len(a) != 0")),
    ("assert.Zero", Asserts("a == 0")),
    ("assert.NotZero", Asserts("a != 0")),
    ("assert.Len", Asserts("len(a) == b")),
    ("assert.Contains", Asserts("b in a")),
    ("assert.NotContains", Asserts("b not in a")),
    ("assert.ElementsMatch", Asserts("sorted(a) == sorted(b)")),
    ("assert.Greater", Asserts("a > b")),
    ("assert.GreaterOrEqual", Asserts("a >= b")),
    ("assert.Less", Asserts("a < b")),
    ("assert.LessOrEqual", Asserts("a <= b")),
    ("assert.Positive", Asserts("a > 0")),
    ("assert.Negative", Asserts("a < 0")),
    ("assert.InDelta", Asserts("b == near(a, c, 0)")),
    ("assert.InEpsilon", Asserts("b == near(a, 0, c)")),
    ("assert.Regexp", Asserts("matches(b, a)")),
    ("assert.IsType", Asserts("instance(b, a)")),
    ("assert.Panics assert.PanicsWithValue assert.PanicsWithError", Throws),
    ("assert.NotPanics", DoesNotThrow),
    ("assert.Fail assert.FailNow", Fail),
    ("assert.New self.Assert self.Require", Stands("assert")),
    ("self.T", Stands("context")),
    ("is.New is.NewRelaxed", Stands("is")),
    ("is.Equal", Asserts("a == b")),
    ("is.True", Asserts("a")),
    ("is.NoErr", Asserts("a == None")),
];

#[rustfmt::skip]
const GOMEGA: Table<ApiRole> = &[
    ("Expect Ω Eventually Consistently .Expect .Ω .Eventually .Consistently *ExpectWithOffset \
      *EventuallyWithOffset *ConsistentlyWithOffset", Expect),
    (":To :Should", Meets(true)),
    (":ToNot :NotTo :ShouldNot", Meets(false)),
    (":WithTimeout :WithPolling :Within :ProbeEvery :WithContext :WithOffset", Tunes),
    (":Not", Not),
    (":And :SatisfyAll :HaveValue", Combines(Operator::And)),
    (":Or :SatisfyAny", Combines(Operator::Or)),
    (":Equal :BeEquivalentTo :BeIdenticalTo :BeComparableTo :MatchJSON :MatchYAML", Matches("a == b")),
    (":BeNil :Succeed", Matches("a == None")),
    (":HaveOccurred", Matches("a != None")),
    (":MatchError", Matches("a == b")),
    (":BeTrue", Matches("a")),
    (":BeFalse", Matches("not a")),
    (":BeZero", Matches("a == 0")),
    (":BeEmpty", Matches("len(a) == 0")),
    (":HaveLen", Matches("len(a) == b")),
    (":ContainSubstring :ContainElement :HaveKey", Matches("b in a")),
    (":HaveKeyWithValue", Matches("b in a and a[b] == c")),
    (":HavePrefix", Matches("starts(a, b)")),
    (":HaveSuffix", Matches("ends(a, b)")),
    (":MatchRegexp", Matches("matches(a, b)")),
    (":HaveExactElements", Matches("a == rest")),
    (":BeAssignableToTypeOf", Matches("instance(a, b)")),
    (":BeNumerically", Compares),
];

/// A name such as `Skip` could be the code's own, so it counts only where it comes from Ginkgo.
#[rustfmt::skip]
const GINKGO: Table<ApiRole> = &[
    ("@It @Specify @DescribeTable", Test),
    ("@Describe @When @DescribeTableSubtree ginkgo.Context", Group),
    ("@BeforeEach @JustBeforeEach @AfterEach @JustAfterEach @BeforeAll @AfterAll", Hook),
    ("ginkgo.Entry", Row),
    ("@Pending ginkgo.Skip", Skip),
    ("@Focus", Focus),
    ("ginkgo.Fail", Fail),
    ("ginkgo.By ginkgo.DeferCleanup", Runs),
    ("ginkgo.GinkgoT", Stands("context")),
    ("ginkgo.PIt ginkgo.XIt ginkgo.PSpecify ginkgo.XSpecify", Is("It.Pending")),
    ("ginkgo.FIt ginkgo.FSpecify", Is("It.Focus")),
    ("ginkgo.PDescribe ginkgo.XDescribe ginkgo.PContext ginkgo.XContext ginkgo.PWhen ginkgo.XWhen",
      Is("Describe.Pending")),
    ("ginkgo.FDescribe ginkgo.FContext ginkgo.FWhen", Is("Describe.Focus")),
    ("ginkgo.PDescribeTable ginkgo.XDescribeTable", Is("DescribeTable.Pending")),
    ("ginkgo.FDescribeTable", Is("DescribeTable.Focus")),
    ("ginkgo.FEntry", Is("ginkgo.Entry.Focus")),
];

/// gomock, mockery and testify's.
#[rustfmt::skip]
const MOCKS: Table<ApiRole> = &[
    (":EXPECT", Records),
    ("gomock.InOrder mock.InOrder", Asserts("in_order()")),
    (":ExpectQuery :ExpectExec", Routes),
    (":WillReturnRows :WillReturnResult :WillReturnError :WillDelayFor", Serves),
    (":On", Names),
    (":Times", Repeats("[a, a]")),
    (":Once", Repeats("[1, 1]")),
    (":Twice", Repeats("[2, 2]")),
    (":MinTimes", Repeats("[a, _]")),
    (":MaxTimes", Repeats("[0, a]")),
    (":AnyTimes :Maybe", Repeats("[0, _]")),
    ("mock.Anything", Is("_")),
    ("gomock.Any gomock.AssignableToTypeOf mock.AnythingOfType", Means("_")),
    ("gomock.Eq", Means("a")),
];

#[rustfmt::skip]
const STRUCTURE: Table<ApiRole> = &[
    ("context.Error context.Errorf context.Fatal context.Fatalf context.Fail context.FailNow", Fail),
    ("panic", Panics),
    ("recover", Recovers),
    ("context.Skip context.Skipf context.SkipNow", Skip),
    ("@Run @Output", Test),
    ("TestMain", Main),
    ("@build", SkipUnless),
    ("init SetupTest SetupSuite TearDownTest", Hook),
    ("context.Cleanup context.Fuzz synctest.Test synctest.Run", Runs),
    ("context.Add", Seed),
    ("go .Go", Swallows),
    ("os.Exit runtime.Goexit", Exit),
];

#[rustfmt::skip]
const LIBRARY: Table<ApiRole> = &[
    ("len", Means("len(a)")),
    ("string int int32 int64 uint uint8 uint32 uint64 float32 float64", Means("a")),
    ("append", Means("a + rest")),
    ("range", Means("enumerate(a)")),
    ("math.Abs", Means("abs(a)")),
    ("reflect.DeepEqual cmp.Equal bytes.Equal slices.Equal maps.Equal errors.Is", Means("a == b")),
    // As the second result of a type assertion.
    ("errors.As", Means("a[1]")),
    ("os.IsNotExist", Means("a == ErrNotExist")),
    ("filepath.Join", JoinsPath),
    ("fmt.Sprintf", Means("printf(a, rest)")),
    ("strconv.Itoa", Means("printf('%d', [a])")),
    ("cmp.Diff", Means("difference(a, b, c)")),
    ("strings.Contains slices.Contains bytes.Contains", Means("b in a")),
    ("strings.HasPrefix", Means("starts(a, b)")),
    ("strings.HasSuffix", Means("ends(a, b)")),
    ("http.MethodGet", Is("'GET'")),
    ("http.MethodPost", Is("'POST'")),
    ("http.MethodPut", Is("'PUT'")),
    ("http.MethodPatch", Is("'PATCH'")),
    ("http.MethodDelete", Is("'DELETE'")),
    ("http.StatusOK", Is("200")),
    ("http.StatusCreated", Is("201")),
    ("http.StatusAccepted", Is("202")),
    ("http.StatusNoContent", Is("204")),
    ("http.StatusBadRequest", Is("400")),
    ("http.StatusUnauthorized", Is("401")),
    ("http.StatusForbidden", Is("403")),
    ("http.StatusNotFound", Is("404")),
    ("http.StatusConflict", Is("409")),
    ("http.StatusTooManyRequests", Is("429")),
    ("http.StatusInternalServerError", Is("500")),
    ("http.StatusServiceUnavailable", Is("503")),
];
