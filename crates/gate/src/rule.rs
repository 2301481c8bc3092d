//! The names of the rules.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::rules::{self, Definition};

macro_rules! rules {
    ($($variant:ident: $module:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        pub enum Rule {
            $($variant,)*
        }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn definition(self) -> &'static Definition {
                match self {
                    $(Self::$variant => &rules::$module::RULE,)*
                }
            }
        }
    };
}

rules! {
    Complexity: complexity,
    FunctionSize: function_size,
    Nesting: nesting,
    Parameters: parameters,
    FileSize: file_size,
    Unparsed: unparsed,
    TypeSize: type_size,
    FanOut: fan_out,
    FanIn: fan_in,
    Cycle: cycle,
    Layer: layer,
    Pattern: pattern,
    Duplicate: duplicate,
    Fragment: fragment,
    Stub: stub,
    SwallowedError: swallowed_error,
    Unused: unused,
    Secret: secret,
    Silencer: silencer,
    Dependency: dependency,
    Untested: untested,
    TestRemoved: test_removed,
    TestDisabled: test_disabled,
    TestWeakened: test_weakened,
    TestChanged: test_changed,
    TestRunner: test_runner,
    TestHollow: test_hollow,
    SpecialCase: special_case,
    Policy: policy,
    AlsoUpdate: also_update,
    Evidence: evidence,
}

impl Rule {
    pub fn name(self) -> &'static str {
        self.definition().name
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| rule.name() == name)
    }

    /// Whether it is about tests that the base already had.
    pub fn guards_tests(self) -> bool {
        self.name().starts_with("test-") && self != Self::TestHollow
    }

    /// Whether a task can rightly need what this rule forbids, so that an agent may ask a person.
    pub fn may_ask_a_person(self) -> bool {
        self.guards_tests() || matches!(self, Self::Policy | Self::Evidence)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
