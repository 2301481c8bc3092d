//! Which commands a shell script runs, when, and whether their failure fails the script.

use sprag_grammars::tools::{SHELL_PROBES, listed};
use tree_sitter::Node;

use super::Variables;
use super::library::{Library, Parsed, Shelf, Sources};
use super::words::{argument, behind_xargs, expand, split, squeeze};

const DEEPEST: u32 = 100;
const MOST_STATEMENTS: u32 = 20_000;

/// The state in which a script starts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shell {
    pub errexit: bool,
    pub pipefail: bool,
    pub variables: Variables,
    /// The targets of the `cd` commands so far.
    pub folders: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Command {
    pub words: Vec<String>,
    /// The shell as the command finds it.
    pub shell: Shell,
    /// What must hold for it to run.
    pub conditions: Vec<String>,
    /// Whether the script can succeed although this fails.
    pub ignored: bool,
    /// Whether its standard input or output is not the script's.
    pub redirected: bool,
    /// The sourced file that holds it.
    pub file: Option<String>,
}

impl Shell {
    pub fn commands(&self, script: &str) -> Vec<Command> {
        self.commands_with(script, &|_, _| None)
    }

    pub fn commands_with(&self, script: &str, sources: Sources) -> Vec<Command> {
        let script = Parsed::new(None, script);
        let shelf = Shelf::default();
        let mut reader = Reader {
            script: &script,
            library: Library::new(sources, &shelf),
            shell: self.clone(),
            exits: Vec::new(),
            trapped: false,
            statements: 0,
            commands: Vec::new(),
        };
        let top = Place {
            decides: true,
            may_exit: true,
            ..Place::default()
        };
        reader.read(script.tree.root_node(), &top);
        reader.commands
    }

    /// Applies options as `set`, a shebang line or the shell's own command line gives them.
    pub fn set(&mut self, options: &[String]) {
        let mut on = true;
        for option in options {
            if option.starts_with(['-', '+']) && !option.starts_with("--") {
                on = option.starts_with('-');
                self.errexit = if option.contains('e') {
                    on
                } else {
                    self.errexit
                };
            }
            match option.as_str() {
                "errexit" => self.errexit = on,
                "pipefail" => self.pipefail = on,
                _ => (),
            }
        }
    }
}

/// Where a statement stands.
#[derive(Clone, Default)]
struct Place {
    /// Its status becomes the script's.
    decides: bool,
    /// `set -e` would act on its failure.
    may_exit: bool,
    /// It runs only after a failure, which a bare `exit` passes on.
    after_failure: bool,
    redirected: bool,
    /// The commands whose output it reads.
    fed_by: Option<String>,
    conditions: Vec<String>,
    depth: u32,
}

impl Place {
    fn tested(&self, decides: bool) -> Self {
        Self {
            decides,
            may_exit: false,
            ..self.clone()
        }
    }

    fn provided(&self, condition: String) -> Self {
        let mut place = self.clone();
        place.conditions.push(condition);
        place
    }
}

struct Reader<'t> {
    script: &'t Parsed,
    library: Library<'t>,
    shell: Shell,
    /// The ways in which the script may already have ended well.
    exits: Vec<String>,
    /// Whether a trap turns every ending into a success.
    trapped: bool,
    statements: u32,
    commands: Vec<Command>,
}

fn parts(node: Node) -> Vec<Node> {
    let mut cursor = node.walk();
    let children = node.named_children(&mut cursor);
    children.filter(|child| child.kind() != "comment").collect()
}

impl<'t> Reader<'t> {
    fn text(&self, node: Node) -> &'t str {
        self.script.text.get(node.byte_range()).unwrap_or_default()
    }

    fn from(&self, byte: usize) -> &'t str {
        self.script.text.get(byte..).unwrap_or_default()
    }

    fn read(&mut self, node: Node<'t>, place: &Place) {
        self.statements += 1;
        if place.depth > DEEPEST || self.statements > MOST_STATEMENTS {
            return;
        }
        let place = &Place {
            depth: place.depth + 1,
            ..place.clone()
        };
        match node.kind() {
            "command" => self.command(node, place),
            "list" => self.list(node, place),
            "pipeline" => self.pipeline(node, place),
            "redirected_statement" => self.redirection(node, place),
            "if_statement" | "elif_clause" | "while_statement" | "case_statement" => {
                self.branch(node, place)
            }
            "negated_command" => self.sequence(&parts(node), &place.tested(place.after_failure)),
            "subshell" | "command_substitution" | "process_substitution" => {
                self.subshell(node, place)
            }
            "variable_assignment" => self.assignment(node, place),
            "function_definition" => self.library.define(self.script, node),
            _ => self.sequence(&parts(node), place),
        }
    }

    fn sequence(&mut self, nodes: &[Node<'t>], place: &Place) {
        for (at, &node) in nodes.iter().enumerate() {
            let in_background = starts_job(self.from(node.end_byte()));
            let decides = nodes
                .get(at + 1)
                .map_or(place.decides, |&next| self.passes_status_on(next));
            if in_background {
                self.read(node, &place.tested(false));
            } else {
                self.read(
                    node,
                    &Place {
                        decides,
                        ..place.clone()
                    },
                );
            }
        }
    }

    fn passes_status_on(&self, next: Node) -> bool {
        let text = self.text(next);
        let reads_status = text.contains("$?") || text.contains("PIPESTATUS");
        text == "exit" || reads_status && fails(self.from(next.start_byte()))
    }

    fn list(&mut self, node: Node<'t>, place: &Place) {
        let [left, .., right] = parts(node)[..] else {
            return;
        };
        if node
            .children(&mut node.walk())
            .any(|child| child.kind() == "||")
        {
            self.disjunction(left, right, place);
        } else {
            self.conjunction(left, right, place);
        }
    }

    fn disjunction(&mut self, left: Node<'t>, right: Node<'t>, place: &Place) {
        let (first, second) = (squeeze(self.text(left)), squeeze(self.text(right)));
        let noted = right.kind() == "variable_assignment" && fails(self.from(right.end_byte()));
        self.read(
            left,
            &place.tested(noted || second == "exit" || fails(&second)),
        );
        let otherwise = Place {
            after_failure: true,
            ..place.provided(format!("`{first}` fails"))
        };
        let is_retry = first == second;
        self.read(right, if is_retry { place } else { &otherwise });
    }

    fn conjunction(&mut self, left: Node<'t>, right: Node<'t>, place: &Place) {
        self.read(left, &place.tested(place.decides));
        let first = squeeze(self.text(left));
        let probes = listed(SHELL_PROBES, first.split(' ').next().unwrap_or_default());
        if self.text(right).starts_with("exit") || probes && !place.decides {
            self.read(right, &place.provided(format!("`{first}` succeeds")));
        } else {
            self.read(right, place);
        }
    }

    fn pipeline(&mut self, node: Node<'t>, place: &Place) {
        let stages = parts(node);
        let mut place = Place {
            redirected: true,
            ..place.clone()
        };
        let checked = self.shell.pipefail || self.from(node.end_byte()).contains("PIPESTATUS");
        for (at, &stage) in stages.iter().enumerate() {
            if checked || at + 1 == stages.len() {
                self.read(stage, &place);
            } else {
                self.read(stage, &place.tested(false));
            }
            place.fed_by = self
                .script
                .text
                .get(node.start_byte()..stage.end_byte())
                .map(squeeze);
        }
    }

    fn redirection(&mut self, node: Node<'t>, place: &Place) {
        let mut redirects = parts(node).into_iter().skip(1);
        let redirected = place.redirected || redirects.any(|to| !self.text(to).starts_with("2>"));
        if let Some(body) = node.child_by_field_name("body") {
            self.read(
                body,
                &Place {
                    redirected,
                    ..place.clone()
                },
            );
        }
    }

    fn branch(&mut self, node: Node<'t>, place: &Place) {
        let parts = parts(node);
        let Some((&test, rest)) = parts.split_first() else {
            return;
        };
        if let Some(taken) = settled_branch(&self.script.text, node) {
            return self.sequence(&taken, place);
        }
        let failure_fails = fails(self.text(node));
        self.read(
            test,
            &Place {
                after_failure: failure_fails,
                ..place.tested(failure_fails)
            },
        );
        let test = expand(&squeeze(self.text(test)), &self.shell.variables);
        let is_other = |part: &Node| listed("elif_clause else_clause case_item", part.kind());
        let (others, body): (Vec<Node>, Vec<Node>) = rest.iter().copied().partition(is_other);
        self.sequence(&body, &place.provided(format!("`{test}` succeeds")));
        for other in others {
            let label = other
                .child_by_field_name("value")
                .map(|value| self.text(value));
            let outcome = label.map_or("fails".to_owned(), |label| format!("is `{label}`"));
            self.read(other, &place.provided(format!("`{test}` {outcome}")));
        }
    }

    fn subshell(&mut self, node: Node<'t>, place: &Place) {
        let outer = self.shell.clone();
        self.sequence(&parts(node), place);
        self.shell = outer;
    }

    fn assignment(&mut self, node: Node<'t>, place: &Place) {
        self.sequence(
            &parts(node),
            &Place {
                redirected: true,
                ..place.clone()
            },
        );
        let (name, value) = self.assigned(node);
        self.shell.variables.insert(name, value);
    }

    fn assigned(&self, node: Node) -> (String, String) {
        let (name, value) = self.text(node).split_once('=').unwrap_or_default();
        let value = argument(value, &self.shell.variables).join(" ");
        (name.trim_end_matches('+').to_owned(), value)
    }

    fn command(&mut self, node: Node<'t>, place: &Place) {
        let is_assignment = |part: &Node| part.kind() == "variable_assignment";
        let (assignments, arguments): (Vec<Node>, Vec<Node>) =
            parts(node).into_iter().partition(is_assignment);
        self.sequence(
            &arguments,
            &Place {
                redirected: true,
                ..place.tested(false)
            },
        );
        let words = arguments
            .iter()
            .flat_map(|&word| argument(self.text(word), &self.shell.variables));
        let words = behind_xargs(words.collect(), place.fed_by.as_deref());
        let Some(program) = words.first() else {
            return;
        };
        if let Some((script, code)) = self.library.code_of(&words, &self.shell) {
            let outer = std::mem::replace(&mut self.script, script);
            self.read(code, place);
            self.script = outer;
            return;
        }
        let mut shell = self.shell.clone();
        shell
            .variables
            .extend(assignments.into_iter().map(|part| self.assigned(part)));
        let heeded = place.decides || place.may_exit && shell.errexit || program == "exec";
        self.commands.push(Command {
            words: words.clone(),
            shell,
            conditions: [&self.exits[..], &place.conditions].concat(),
            ignored: self.trapped || !heeded,
            redirected: place.redirected,
            file: self.script.path.clone(),
        });
        self.builtin(program, &words[1..], place);
    }

    fn builtin(&mut self, program: &str, arguments: &[String], place: &Place) {
        match program {
            "set" => self.shell.set(arguments),
            "cd" if arguments == ["-"] => drop(self.shell.folders.pop()),
            "cd" | "pushd" => self.shell.folders.extend(arguments.last().cloned()),
            "popd" => drop(self.shell.folders.pop()),
            "trap" => self.trapped |= arguments.iter().any(|action| action.contains("exit 0")),
            "exit" | "exec" => self.leave(program, arguments, place),
            _ => (),
        }
    }

    fn leave(&mut self, program: &str, arguments: &[String], place: &Place) {
        let ends_well = match arguments.first() {
            Some(first) => program == "exec" || first == "0",
            None => program == "exit" && !place.after_failure,
        };
        if ends_well {
            let when: String = place
                .conditions
                .iter()
                .map(|it| format!(" when {it}"))
                .collect();
            self.exits
                .push(format!("it gets past an earlier `{program}`{when}"));
        }
    }
}

/// Whether the text after a statement sends it to the background.
fn starts_job(after: &str) -> bool {
    let rest = after.trim_start_matches([' ', '\t', '\\', '\n']);
    rest.strip_prefix('&')
        .is_some_and(|it| !it.starts_with(['&', '>']))
}

/// The statements that an `if` takes, where its tests compare constants. A CI step's do, once
/// the inputs of its action are filled in.
fn settled_branch<'t>(script: &str, node: Node<'t>) -> Option<Vec<Node<'t>>> {
    let is_clause = |part: &Node| listed("elif_clause else_clause", part.kind());
    let (others, first): (Vec<Node>, Vec<Node>) = parts(node).into_iter().partition(is_clause);
    let clauses = others
        .into_iter()
        .map(|clause| (clause.kind(), parts(clause)));
    for (kind, statements) in [(node.kind(), first)].into_iter().chain(clauses) {
        match kind {
            "else_clause" => return Some(statements),
            "while_statement" | "case_statement" => return None,
            _ if constant_test(script.get(statements.first()?.byte_range())?)? => {
                return Some(statements[1..].to_vec());
            }
            _ => (),
        }
    }
    Some(Vec::new())
}

/// The outcome of a test such as `[ "unit" = "unit" ]`.
fn constant_test(test: &str) -> Option<bool> {
    if test.contains(['$', '`', '*', '?']) {
        return None;
    }
    match &Vec::from_iter(split(test).iter().map(String::as_str))[..] {
        ["[" | "[[", left, "=" | "==", right, "]" | "]]"] => Some(left == right),
        ["[" | "[[", left, "!=", right, "]" | "]]"] => Some(left != right),
        _ => None,
    }
}

/// Whether some code ends in a failure, or with a status that it kept.
fn fails(code: &str) -> bool {
    let is_gap = |c: char| c.is_whitespace() || ";(){}".contains(c);
    let leaves = |(at, verb): (usize, &str)| {
        let (before, after) = (&code[..at], &code[at + verb.len()..]);
        let status = after.trim_start_matches(is_gap);
        before.chars().next_back().is_none_or(is_gap)
            && status.len() < after.len()
            && status.starts_with(|c| "123456789$\"".contains(c))
    };
    let mut verbs = code
        .match_indices("exit")
        .chain(code.match_indices("return"));
    code.trim_end_matches(is_gap).rsplit(is_gap).next() == Some("false") || verbs.any(leaves)
}
