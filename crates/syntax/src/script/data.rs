//! The value that a JavaScript or TypeScript config exports, as far as its text tells.

use serde_json::{Map, Value};

use super::words::squeeze;
use crate::{Node, Tree};

const DEEPEST: u32 = 60;
const MOST_STEPS: u32 = 20_000;

/// The default export. What only a run could tell becomes an opaque string, a choice becomes
/// both alternatives, and a regular expression becomes `(?:source)`. `import` gives the export
/// of another module.
pub fn exported(tree: &Tree, import: &dyn Fn(&str) -> Option<Value>) -> Value {
    let mut evaluator = Evaluator {
        root: tree.root(),
        import,
        depth: 0,
        steps: 0,
    };
    let export = tree.root().subtree().filter_map(default_export).next_back();
    export.map_or(Value::Null, |export| evaluator.value(export))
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
    import: &'t dyn Fn(&str) -> Option<Value>,
    depth: u32,
    steps: u32,
}

impl<'t> Evaluator<'t> {
    fn value(&mut self, node: Node<'t>) -> Value {
        self.steps += 1;
        self.depth += 1;
        let affordable = self.depth < DEEPEST && self.steps < MOST_STEPS;
        let value = affordable.then(|| self.known(node)).flatten();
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
            "member_expression" => self
                .value(node.child("object")?)
                .get(text_of(node, "property"))
                .cloned(),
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
        let binds = |node: &Node| match node.kind() {
            "variable_declarator" => text_of(*node, "name") == name,
            "import_clause" => node.text() == name,
            _ => false,
        };
        let binding = self.root.subtree().find(binds)?;
        match binding.child("value") {
            Some(value) => Some(self.value(value)),
            None => (self.import)(&unquoted(text_of(binding.parent()?, "source"))),
        }
    }

    /// Wrappers such as `defineConfig` and `mergeConfig` are taken to merge their arguments.
    fn call(&mut self, node: Node<'t>) -> Option<Value> {
        let arguments = node.child("arguments")?.named_children();
        let arguments: Vec<Value> = arguments.map(|argument| self.value(argument)).collect();
        let last = arguments.last()?.as_str();
        match text_of(node, "function").rsplit('.').next()? {
            "require" => (self.import)(last?),
            "resolve" | "join" => Some(last?.into()),
            "concat" => Some(arguments.into_iter().fold(Value::Array(Vec::new()), merged)),
            _ => arguments.into_iter().filter(is_compound).reduce(merged),
        }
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
