//! Where the languages differ in what the same shape of code does. Each trait decides one thing.

pub struct LanguageTraits {
    /// A function whose name starts with one of these is a test.
    pub test_prefixes: &'static [&'static str],
    /// A mock is told beforehand which calls to expect.
    pub has_strict_mocks: bool,
    /// A runner looks for tests in classes, by their names and bases.
    pub has_test_classes: bool,
    /// A runner takes no method for a test unless a test file of the package holds this text.
    pub suite_runner: Option<&'static str>,
    /// A file of production code may hold tests too.
    pub has_inline_tests: bool,
    /// A runner calls an async test but does not wait for it, unless a plugin does.
    pub needs_async_plugin: bool,
    /// A test's parameters name fixtures. Otherwise the runner passes its context.
    pub has_fixtures: bool,
    /// A mark is a value that is called with its item. An attribute's name is no variable's, and it
    /// calls nothing.
    pub has_decorators: bool,
    /// A runner's config may name further prefixes for tests and their classes.
    pub has_configured_names: bool,
    /// A run may select tests by an expression over their labels.
    pub selects_by_label: bool,
    /// An attribute makes a function a test.
    pub has_test_attributes: bool,
    /// An assertion may be a chain, such as `expect(a).toBe(b)`.
    pub has_assertion_chains: bool,
    /// The head of an arm is a pattern, whose names bind. Otherwise it is a value.
    pub has_patterns: bool,
    /// A condition can only be a boolean, so asserting it pins its value.
    pub has_boolean_conditions: bool,
    /// A call must give every parameter, so an argument that it gains is no choice of its own.
    pub has_fixed_arity: bool,
    /// Calling a type runs its constructor. Otherwise it makes a tuple of the arguments.
    pub has_constructors: bool,
    /// `break` in an arm ends only that arm, not the loop around it.
    pub break_ends_arm: bool,
    /// The text that an error's message is held against is a regular expression.
    pub matches_messages: bool,
    /// An assertion's name may have this ending, and then takes a format for its message.
    pub format_ending: Option<char>,
    pub modules: ModuleSystem,
    /// `("a", "b")`: the members of `a` mean what those of `b` do.
    pub aliases: &'static [(&'static str, &'static str)],
}

/// What an import names, and which names a file has without one.
#[derive(Clone, Copy, PartialEq)]
pub enum ModuleSystem {
    /// An import names a file.
    Files,
    /// An import is a path with dots, and a test sees the `conftest.py` of each folder above it.
    DottedPaths,
    /// An import names a folder, whose files all see each other's names.
    Packages,
    /// An import is a path through a tree of modules, some of which are inline.
    ModuleTree,
}

impl LanguageTraits {
    /// Whether `name` starts as a test's does.
    pub fn has_test_prefix(&self, name: &str) -> bool {
        self.test_prefixes.iter().any(|it| name.starts_with(it))
    }

    pub fn finds_tests_by_name(&self) -> bool {
        !self.test_prefixes.is_empty()
    }
}
