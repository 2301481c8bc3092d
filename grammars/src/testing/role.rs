//! What a name of a framework or a standard library means.

use super::{Operator, Variant};

/// A meaning is written as a Python expression over the operands `a`, `b`, `c` and `rest` (all
/// but `a`) or `given` (all of them), or as a `lambda` where operands have names or defaults. A clause joined by `and`
/// counts only if its operands are given. Beside the operators there are:
///
/// - the relations `starts`, `ends`, `matches`, `instance` and `coerced`;
/// - the patterns `_`, `near(value, absolute, relative)`, `partial(map)`, `like(map)` and `some(…)`;
/// - any other function, such as `len`, which is equal only to itself.
pub type Meaning = &'static str;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ApiRole {
    /// Asserts that this holds.
    Asserts(Meaning),
    /// Asserts that an element is there. Turned round, it asks for `null`.
    Exists,
    /// Asserts what the function that it is given gives, sooner or later.
    Polls,
    /// Asserts something whose strength is not known.
    AssertsSomething,
    /// Does so in a chain that has a link of this name before it.
    AssertsAfter(&'static str),
    /// Asserts it only if the result is awaited.
    Awaits(Meaning),
    /// A function whose value is this.
    Means(Meaning),
    /// The same, for a method that is called on a browser's page or on something found there.
    Locates(Meaning),
    /// Joins the pieces of a path.
    JoinsPath,
    /// Gives the items of its operand, unless it is given more.
    Copies,
    /// Makes an object that only lends its operand some methods.
    Lends,
    /// A value that is this.
    Is(Meaning),
    /// Runs a program. Unless an option says otherwise, it fails if that does, or it does not.
    Executes(bool),
    /// Gives the value inside this variant, and fails on any other.
    Unwraps(Variant),
    /// As `Unwraps`, if the function that it is given for the other variant fails.
    Rescues(Variant),
    /// Asserts that its first operand is this variant, and gives the value inside.
    AssertsVariant(Variant),
    /// Whether its receiver is this variant, with a value that satisfies the function given.
    Satisfies(Variant),
    /// Stands for the global of this name.
    Stands(&'static str),

    /// Starts a chain of links about its operand.
    Expect,
    /// A link that asserts this without being called.
    Property(Meaning),
    Not,
    /// A link that is given a matcher, and asserts that its subject meets it or that it does not.
    Meets(bool),
    /// Such a matcher, which asks this.
    Matches(Meaning),
    /// One that is given a comparison's sign, and then its bound.
    Compares,
    /// One that joins others so.
    Combines(Operator),
    /// A link that only says how long to wait, or where to report.
    Tunes,
    /// The later links are about what the promise gives.
    Resolves,
    /// The later links are about the promise's error.
    Rejects,
    /// Asserts that a function fails, with the type and the message among the other operands.
    Throws,
    DoesNotThrow,
    /// As `Throws`, with the type first; or a context whose body must fail.
    Raises,
    /// Fails the test if fewer assertions ran than it names.
    CountsAssertions,
    /// Fails the test.
    Fail,
    /// Does so too, but may be there to provoke the code under test.
    Panics,

    /// Defines or marks a test.
    Test,
    /// Defines a group of tests.
    Group,
    /// Runs before each test.
    Hook,
    /// Runs after a test, or has a function run then.
    Teardown,
    /// Runs in place of the tests, and has to start them and pass their result on.
    Main,
    Fixture,
    /// Gives the tests fixtures, from a map of values and functions.
    Extends,
    /// Hands a fixture's value to the test.
    Provides,
    /// Names fixtures that a test needs but does not take.
    Uses,
    /// Gives rows: a test runs once for each.
    Table,
    /// Gives one row.
    Row,
    /// Gives the fuzz target that calls it one input to run on.
    Seed,
    /// Gives the values of one parameter.
    Values,
    /// Draws values from a strategy.
    Draws,
    Skip,
    /// Skips the test, or expects it to fail, if the first operand holds or there is none.
    SkipIf,
    SkipUnless,
    /// Applies the marks that follow if the first operand holds.
    MarkIf,
    /// Puts a mark on the running test.
    Applies,
    Focus,
    /// A name by which a run may select tests.
    Label,
    /// The name of the marks that apply to a whole module or class.
    Marks,
    /// The name of a flag that turns collection off.
    Collects,

    /// Replaces what its operands name.
    Mock,
    /// As `Mock` if it is given the replacement too, and else as `Spy`.
    MockOrSpy,
    /// Makes a stand-in.
    Double,
    /// Watches what its operands name, and replaces it once given a `Stub`.
    Spy,
    Stub,
    /// A link after which the next is a call that a strict mock expects.
    Records,
    /// A link that expects a call of the function whose context it is called on.
    RecordsOwner,
    /// A link that is given the name and the arguments of such a call.
    Names,
    /// Starts a chain that tells a mock server of a request, if one of [`super::ROUTES`] follows.
    /// It comes this often, unless a link says otherwise.
    Server(Meaning),
    /// A link that does so by itself.
    Routes,
    /// A link, or a named argument, that says what such a server answers.
    Serves,
    /// A link that is given only those arguments.
    Takes,
    /// A link that says how often it must come, as the list of the least and the most.
    Repeats(Meaning),
    /// Replaces a module, or the names that its factory gives.
    MockModule,

    /// Calls the function that it is given, and lets a failure through.
    Runs,
    /// Does so only if its own result is checked.
    Spawns,
    /// Does so only if its own result is awaited.
    RunsIfAwaited,
    /// Catches a failure in what it runs.
    Swallows,
    /// Catches a failure of the promise that it is given.
    Absorbs,
    /// Waits for all the promises that it is given, and then has this value.
    Gathers(Meaning),
    /// Starts the promise that it is given. A failure in that is heard only if the task is awaited.
    Schedules,
    /// Passes on a failure of the task that it is called on.
    Heeds,
    /// Waits only for the first of the promises that it is given.
    Races,
    /// Catches a panic, in a function that is deferred.
    Recovers,
    /// Calls a function for each item.
    Each,
    /// Does so only for a list, and only if its result is used.
    Maps,
    /// Gives the member of its first operand that the second names.
    Member,
    /// Sets that member to the third.
    Assigns,
    /// Fixes the first arguments of a function.
    Binds,
    /// Makes a type from the names of its fields.
    Record,
    /// Sets an object up.
    Constructor,
    /// Adds an item to a list.
    Appends,
    /// Adds the items of one list to another.
    Joins,
    /// Changes its receiver.
    Mutates,
    /// Ends the process, and with it the test.
    Exit,
}
