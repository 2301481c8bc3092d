//! Python that steers a test run: `conftest.py` and `noxfile.py`.

use std::sync::LazyLock;

use regex::Regex;
use sprag_grammars::tools::{COLLECT_IGNORE, CONFTEST_EXITS, PYTEST_HOOKS, listed};

use super::{Command, tokens};
use crate::{Node, Tree};

#[derive(Debug, Default)]
pub struct Conftest {
    /// The globs of `collect_ignore` and `collect_ignore_glob`, from the file's folder.
    pub ignored: Vec<Statement>,
    /// The statements that drop or skip tests, or rewrite their outcome.
    pub interferences: Vec<Statement>,
}

#[derive(Debug)]
pub struct Statement {
    pub text: String,
    /// The hook and the conditions around it, outermost first.
    pub context: Vec<String>,
    pub line: u32,
    /// The start of the statement as it was written.
    pub source: String,
}

impl Statement {
    /// The mark that a test must have for this to act on it, as under `if "slow" in item.keywords:`.
    pub fn required_mark(&self) -> Option<&str> {
        static ASKS: LazyLock<Regex> = LazyLock::new(|| {
            let forms = r#"^if ?(?:["']([0-9A-Za-z_]+)["'] ?in [0-9A-Za-z_]+\.keywords|[0-9A-Za-z_]+\.get_closest_marker\(["']([0-9A-Za-z_]+)["']\))"#;
            Regex::new(&format!("{forms}( ?is not None)?( ?and.*)?:$")).expect("a valid pattern")
        });
        // The innermost test decides, since a branch such as `else` would turn it round.
        let innermost = self.context.last().filter(|it| {
            !it.split(|c: char| !c.is_alphanumeric() && c != '_')
                .any(|word| word == "or")
        })?;
        let found = ASKS.captures(innermost)?;
        Some(found.get(1).or(found.get(2))?.as_str())
    }
}

impl Conftest {
    pub fn of(tree: &Tree) -> Self {
        let mut conftest = Self::default();
        for node in tree
            .root()
            .subtree()
            .filter(|node| is_simple_statement(*node))
        {
            let text = header(node);
            if text.starts_with(COLLECT_IGNORE) && !is_computed(node) {
                let globs = literals(node).map(|glob| statement(node, glob));
                conftest.ignored.extend(globs);
            } else if text.starts_with(COLLECT_IGNORE) || interferes(node, &text) {
                conftest.interferences.push(statement(node, text));
            }
        }
        conftest
    }
}

fn is_simple_statement(node: Node) -> bool {
    let kinds =
        "expression_statement return_statement delete_statement raise_statement except_clause";
    listed(kinds, node.kind())
}

/// Whether a statement's values come from more than the strings written in it.
fn is_computed(node: Node) -> bool {
    let is_name =
        |part: &Node| part.kind() == "identifier" && !part.text().starts_with(COLLECT_IGNORE);
    let mut names = node.subtree().filter(is_name);
    names.any(|name| !listed("append extend list str", name.text()))
}

fn literals(node: Node) -> impl Iterator<Item = String> {
    let contents = node
        .subtree()
        .filter(|part| part.kind() == "string_content");
    contents.map(|content| content.text().to_owned())
}

/// A statement without its body, with spaces only between words.
fn header(node: Node) -> String {
    let parts = node.children().take_while(|part| part.kind() != "block");
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    parts.flat_map(tokens).fold(String::new(), |text, token| {
        let gap = if text.ends_with(is_word) && token.starts_with(is_word) {
            " "
        } else {
            ""
        };
        text + gap + token
    })
}

fn statement(node: Node, text: String) -> Statement {
    let describe = |outer: Node| match outer.kind() {
        "function_definition" => Some(name_of(outer).to_owned()),
        "if_statement" | "elif_clause" | "else_clause" | "except_clause" => Some(header(outer)),
        _ => None,
    };
    let mut context: Vec<String> = node.ancestors().filter_map(describe).collect();
    context.reverse();
    let source = node.text().lines().next().unwrap_or_default().to_owned();
    Statement {
        text,
        context,
        line: node.line(),
        source,
    }
}

fn name_of(function: Node<'_>) -> &str {
    function.child("name").map_or("", Node::text)
}

fn interferes(node: Node, text: &str) -> bool {
    static HARM: LazyLock<Vec<(&str, Regex)>> = LazyLock::new(|| {
        let all = [("<module>", CONFTEST_EXITS)]
            .into_iter()
            .chain(PYTEST_HOOKS.iter().copied());
        all.map(|(hooks, harm)| (hooks, Regex::new(harm).expect("a valid pattern")))
            .collect()
    });
    let function = node
        .ancestors()
        .filter(|outer| outer.kind() == "function_definition")
        .last();
    let names = || function.map_or(vec!["<module>"], |function| names_for(function, node));
    let harms = |(hooks, harm): &(&str, Regex)| {
        harm.is_match(text) && names().iter().any(|name| listed(hooks, name))
    };
    HARM.iter().any(harms)
}

/// The function's own name, and those of the functions whose work its `statement` does.
fn names_for<'t>(function: Node<'t>, statement: Node) -> Vec<&'t str> {
    let name = name_of(function);
    let is_call = |node: &Node| node.field() == "function" && node.text() == name;
    let calls = function.tree().root().subtree().filter(is_call);
    let callers = calls.filter_map(|call| {
        call.ancestors()
            .find(|outer| outer.kind() == "function_definition")
    });
    let callers = callers.filter(|_| statement.kind() != "return_statement");
    callers.map(name_of).chain([name]).collect()
}

/// Each session's name with a command that it runs.
pub fn nox_commands(tree: &Tree) -> Vec<(String, Command)> {
    let command = |call: Node| {
        call.child("function")
            .filter(|callee| callee.text().ends_with(".run"))?;
        let arguments = call.child("arguments")?.named_children();
        let (keywords, words): (Vec<Node>, Vec<Node>) =
            arguments.partition(|it| it.kind() == "keyword_argument");
        let mut context = statement(call, String::new()).context.into_iter();
        let session = context.next()?;
        let tolerant = keywords
            .iter()
            .any(|keyword| keyword.text().starts_with("success_codes"));
        let caught = call
            .ancestors()
            .any(|outer| outer.child_of_kind("except_clause").is_some());
        let command = Command {
            words: words
                .into_iter()
                .map(word)
                .filter(|word| !word.is_empty())
                .collect(),
            conditions: context
                .map(|condition| format!("`{condition}` holds"))
                .collect(),
            ignored: tolerant || caught,
            ..Command::default()
        };
        Some((session, command))
    };
    tree.root()
        .subtree()
        .filter(|node| node.kind() == "call")
        .filter_map(command)
        .collect()
}

fn word(argument: Node) -> String {
    let is_plain = argument.kind() == "string" && argument.child_of_kind("interpolation").is_none();
    if is_plain {
        literals(argument).collect()
    } else {
        "$unknown".to_owned()
    }
}
