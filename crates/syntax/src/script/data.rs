//! The value that a JavaScript or TypeScript config exports, as far as its text tells.

use serde_json::{Map, Value};

use sprag_grammars::tools::listed;

use super::words::squeeze;
use crate::{Node, Tree};

const DEEPEST: u32 = 60;
const MOST_STEPS: u32 = 20_000;

/// The name of a module's default export.
pub const DEFAULT_EXPORT: &str = "default";
/// Starts a path that is known to lead from the root of the repository.
pub const REPOSITORY_MARK: &str = "<repository>/";

const OWN_FOLDER: [&str; 2] = ["__dirname", "import.meta.dirname"];
const OWN_FILE: [&str; 3] = ["__filename", "import.meta.filename", "import.meta.url"];
/// What literal data is made of.
const PLAIN_KINDS: &str = "object pair array string string_fragment escape_sequence number true false \
    property_identifier call_expression arguments comment";

/// Gives an export of another module, by the specifier and the export's name.
pub type Importer<'a> = &'a dyn Fn(&str, &str) -> Option<Value>;

/// The export called `name` of the file at `path`. What only a run could tell becomes an opaque
/// string, a choice becomes both alternatives, and a regular expression becomes `(?:source)`.
pub fn exported(tree: &Tree, path: &str, name: &str, import: Importer) -> Value {
    let mut evaluator = Evaluator {
        root: tree.root(),
        path,
        import,
        depth: 0,
        steps: 0,
    };
    evaluator.export(name).unwrap_or_default()
}

/// Whether the default export is literal data, so that [`exported`] guesses nothing.
pub fn is_literal(tree: &Tree) -> bool {
    let is_plain = |node: Node| match node.field() {
        "function" => node.is_leaf() && node.text().starts_with("define"),
        _ => !node.is_named() || listed(PLAIN_KINDS, node.kind()),
    };
    let export = tree.root().subtree().filter_map(default_export).next_back();
    export.is_some_and(|export| export.subtree().all(is_plain))
}

pub fn is_opaque(value: &str) -> bool {
    value.contains("${")
}

fn default_export(node: Node) -> Option<Node> {
    match node.kind() {
        "export_statement" => node
            .child_of_kind("default")
            .and(node.named_children().last()),
        "assignment_expression" => node
            .child("right")
            .filter(|_| text_of(node, "left") == "module.exports"),
        _ => None,
    }
}

fn text_of<'t>(node: Node<'t>, field: &str) -> &'t str {
    node.child(field).map_or("", Node::text)
}

fn opaque(node: Node) -> Value {
    format!("${{{}}}", squeeze(node.text())).into()
}

fn unquoted(text: &str) -> String {
    text.trim_matches(['"', '\'', '`']).replace("\\\\", "\\")
}

struct Evaluator<'t> {
    root: Node<'t>,
    path: &'t str,
    import: Importer<'t>,
    depth: u32,
    steps: u32,
}

impl<'t> Evaluator<'t> {
    fn export(&mut self, name: &str) -> Option<Value> {
        let is_it = |node: &Node| node.kind() == "export_specifier" && local_name(*node) == name;
        if let Some(specifier) = self.root.subtree().find(is_it) {
            let taken = text_of(specifier, "name");
            return match source_of(specifier) {
                Some(source) => (self.import)(&source, taken),
                None => self.binding(taken),
            };
        }
        let default = self.root.subtree().filter_map(default_export).next_back();
        if name == DEFAULT_EXPORT {
            return Some(self.value(default?));
        }
        self.binding(name)
            .or_else(|| self.value(default?).get(name).cloned())
    }

    fn value(&mut self, node: Node<'t>) -> Value {
        self.steps += 1;
        self.depth += 1;
        let affordable = self.depth < DEEPEST && self.steps < MOST_STEPS;
        let own = own_place(self.path, node.text());
        let value = own.or_else(|| affordable.then(|| self.known(node)).flatten());
        self.depth -= 1;
        value.unwrap_or_else(|| opaque(node))
    }

    fn known(&mut self, node: Node<'t>) -> Option<Value> {
        match node.kind() {
            "string" | "template_string" => Some(unquoted(node.text()).into()),
            "number" | "true" | "false" | "null" | "unary_expression" => node.text().parse().ok(),
            "undefined" => Some(Value::Null),
            "regex" => Some(format!("(?:{})", text_of(node, "pattern")).into()),
            "array" => Some(self.array(node)),
            "object" => Some(self.object(node)),
            "identifier" | "shorthand_property_identifier" => self.binding(node.text()),
            "member_expression" => self.member(node),
            "call_expression" | "new_expression" => self.call(node),
            "ternary_expression" => self.either(node, ["consequence", "alternative"]),
            "binary_expression" => self.binary(node),
            "arrow_function" | "function_expression" | "function_declaration" => {
                self.known(node.child("body")?)
            }
            "statement_block" => self.known(node.child_of_kind("return_statement")?),
            "parenthesized_expression"
            | "as_expression"
            | "satisfies_expression"
            | "await_expression"
            | "spread_element"
            | "return_statement" => Some(self.value(node.named_children().next()?)),
            _ => None,
        }
    }

    fn member(&mut self, node: Node<'t>) -> Option<Value> {
        let object = self.value(node.child("object")?);
        match text_of(node, "property") {
            "pathname" => Some(object),
            property => object.get(property).cloned(),
        }
    }

    fn array(&mut self, node: Node<'t>) -> Value {
        let mut items = Vec::new();
        for item in node.named_children() {
            match self.value(item) {
                Value::Array(spread) => items.extend(spread),
                value => items.push(value),
            }
        }
        items.into()
    }

    fn object(&mut self, node: Node<'t>) -> Value {
        let mut members = Map::new();
        for member in node.named_children() {
            let key = unquoted(member.child("key").unwrap_or(member).text());
            match self.value(member.child("value").unwrap_or(member)) {
                Value::Object(spread) if member.kind() == "spread_element" => {
                    members.extend(spread)
                }
                value => drop(members.insert(key, value)),
            }
        }
        members.into()
    }

    fn binding(&mut self, name: &str) -> Option<Value> {
        let binding = declaration(self.root, name)?;
        match source_of(binding) {
            Some(source) if binding.kind() == "import_specifier" => {
                (self.import)(&source, text_of(binding, "name"))
            }
            Some(source) => (self.import)(&source, DEFAULT_EXPORT),
            None => Some(self.value(binding.child("value").unwrap_or(binding))),
        }
    }

    /// Wrappers such as `defineConfig` and `mergeConfig` are taken to merge their arguments, over
    /// what they return if the repository defines them.
    fn call(&mut self, node: Node<'t>) -> Option<Value> {
        let arguments = node.child("arguments")?.named_children();
        let arguments: Vec<Value> = arguments.map(|argument| self.value(argument)).collect();
        let callee = node.child("function").or(node.child("constructor"))?.text();
        match callee.rsplit('.').next()? {
            "require" => (self.import)(arguments.last()?.as_str()?, DEFAULT_EXPORT),
            "concat" => Some(arguments.into_iter().fold(Value::Array(Vec::new()), merged)),
            name if listed(PATH_FUNCTIONS, name) => path_from(name, &arguments).map(Value::from),
            _ => self
                .returned(callee)
                .into_iter()
                .chain(arguments)
                .filter(is_compound)
                .reduce(merged),
        }
    }

    fn returned(&mut self, function: &str) -> Option<Value> {
        let source = source_of(declaration(self.root, function)?);
        if source.is_some_and(|source| !source.starts_with('.')) {
            return None;
        }
        self.binding(function)
    }

    fn binary(&mut self, node: Node<'t>) -> Option<Value> {
        match text_of(node, "operator") {
            "&&" => self.known(node.child("right")?),
            "||" | "??" => self.either(node, ["left", "right"]),
            _ => None,
        }
    }

    fn either(&mut self, node: Node<'t>, fields: [&str; 2]) -> Option<Value> {
        let (first, second) = (
            self.value(node.child(fields[0])?),
            self.value(node.child(fields[1])?),
        );
        let numbers = first.as_f64().zip(second.as_f64());
        Some(numbers.map_or_else(
            || merged(second, first),
            |(first, second)| first.min(second).into(),
        ))
    }
}

/// The variable, function or import that gives `name` its value.
fn declaration<'t>(root: Node<'t>, name: &str) -> Option<Node<'t>> {
    root.subtree().find(|node| match node.kind() {
        "variable_declarator" | "function_declaration" | "import_specifier" => {
            local_name(*node) == name
        }
        "import_clause" => node
            .child_of_kind("identifier")
            .is_some_and(|it| it.text() == name),
        _ => false,
    })
}

fn local_name(node: Node<'_>) -> &str {
    node.child("alias")
        .or(node.child("name"))
        .map_or("", Node::text)
}

/// The specifier of the `import` or `export … from` around `node`.
fn source_of(node: Node) -> Option<String> {
    let source = node.ancestors().find_map(|outer| outer.child("source"))?;
    Some(unquoted(source.text()))
}

/// What an expression such as `__dirname` means in the file at `path`.
fn own_place(path: &str, expression: &str) -> Option<Value> {
    let file = || format!("{REPOSITORY_MARK}{path}");
    if OWN_FOLDER.contains(&expression) {
        return Some(format!("{}/..", file()).into());
    }
    OWN_FILE.contains(&expression).then(|| file().into())
}

const PATH_FUNCTIONS: &str = "resolve join dirname URL fileURLToPath";

/// The result of one of those. Of a joined path, the start that only a run could tell is dropped.
fn path_from(function: &str, arguments: &[Value]) -> Option<String> {
    let parts: Vec<&str> = arguments.iter().map(Value::as_str).collect::<Option<_>>()?;
    match (function, &parts[..]) {
        ("dirname", [path]) => Some(format!("{path}/..")),
        ("URL", [relative, base]) if !is_opaque(base) => Some(format!("{base}/../{relative}")),
        ("resolve" | "join" | "fileURLToPath", [.., last]) => {
            let known = parts.rsplit(|part| is_opaque(part)).next()?;
            let start = known
                .iter()
                .rposition(|part| part.starts_with(REPOSITORY_MARK));
            let known = &known[start.unwrap_or(0)..];
            Some(if known.is_empty() {
                last.to_string()
            } else {
                known.join("/")
            })
        }
        _ => None,
    }
}

fn is_compound(value: &Value) -> bool {
    value.is_object() || value.is_array()
}

fn merged(first: Value, second: Value) -> Value {
    match (first, second) {
        (Value::Object(mut first), Value::Object(second)) => {
            for (key, value) in second {
                let slot = first.entry(key).or_insert(Value::Null);
                *slot = merged(slot.take(), value);
            }
            first.into()
        }
        (Value::Array(first), Value::Array(second)) => [first, second].concat().into(),
        (Value::Array(items), one @ Value::String(_))
        | (one @ Value::String(_), Value::Array(items)) => [items, vec![one]].concat().into(),
        (first, Value::Null) => first,
        (_, second) => second,
    }
}
