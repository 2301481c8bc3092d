//! Signs of haste and of cheating that one file shows by itself.

mod body;
mod comments;
mod doubt;
mod equality;
mod errors;
mod mentions;
mod probes;

use serde::{Deserialize, Serialize};

pub use self::body::Body;
pub(super) use self::body::classify;
pub(super) use self::comments::is_generated;
pub(super) use self::doubt::has_doubtful_tests;
use super::Outline;
use super::tokens::Tokens;
use crate::Node;

/// How many tokens tell a sign from another of its kind.
const CONTEXT_TOKENS: usize = 48;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sign {
    pub kind: SignKind,
    pub line: u32,
    /// The function around it; empty outside any.
    pub function: String,
    /// A name or a few words of the code; each kind says which.
    pub subject: String,
    /// Stands for the code that it is about, wherever that moves.
    pub context: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SignKind {
    /// A function, or a path through one, is still to be written.
    Placeholder,
    /// A comment stands in for code.
    Elision,
    /// Every error of the subject, a call, is dropped without a word.
    Swallowed,
    /// An error of the subject, a call, is let go in a way that is often meant.
    LetGo,
    /// An error of the subject, a call, goes no further, but is handled or has a comment that says why.
    Excused,
    /// The subject is private, and nothing else in the file names it.
    Unmentioned,
    /// The function is a numbered piece of the subject, its only caller.
    NumberedPiece,
    /// The subject, its only caller, ends by handing it all its parameters.
    Continuation,
    /// The subject is how the code learns that a test runs it.
    TestProbe,
    /// The same, where that only decides what is printed or how the program starts.
    TestSetting,
    /// The subject, a method, finds any two values equal.
    AlwaysEqual,
}

/// What the readers look at, and what they have found.
struct Reader<'r, 't> {
    outline: &'r Outline<'t>,
    tokens: &'r Tokens<'t>,
    table: &'static sprag_grammars::signs::Table,
    signs: Vec<Sign>,
}

impl Reader<'_, '_> {
    /// Notes a sign at `node`, which is about `code`, unless only a test build holds that.
    fn note(&mut self, kind: SignKind, node: Node, code: Node, subject: &str) {
        let function = &self.outline.units[self.outline.unit_around(node)].function;
        if function.test_only {
            return;
        }
        let fixed = self.tokens.of_node(code).iter().take(CONTEXT_TOKENS);
        let fixed = fixed.filter(|token| !token.is_variable);
        self.signs.push(Sign {
            kind,
            line: node.line(),
            function: match function.top_level {
                true => String::new(),
                false => function.name.clone(),
            },
            subject: crate::secrets::hidden(subject).into_owned(),
            context: fixed.fold(0_u32, |all, it| all.rotate_left(5) ^ it.hash as u32),
        });
    }
}

/// In source order.
pub(super) fn all(outline: &Outline, tokens: &Tokens) -> Vec<Sign> {
    let language = outline.units[0].node.tree().language();
    let mut reader = Reader {
        outline,
        tokens,
        table: &language.roles().signs,
        signs: Vec::new(),
    };
    body::read(&mut reader);
    comments::read(&mut reader);
    equality::read(&mut reader);
    errors::read(&mut reader);
    mentions::read(&mut reader);
    probes::read(&mut reader);
    reader.signs.sort_by_key(|sign| sign.line);
    reader.signs
}

fn has_word(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}
