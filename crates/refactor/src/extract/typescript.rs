//! The types of a new TypeScript function, as far as the code has them written down.

use rustc_hash::FxHashMap;
use sprag_syntax::Node;

use super::ecmascript_place::Place;
use super::narrowing::check_narrowing;
use super::rewrite::Request;
use super::selection::Selection;
use super::signature::Signature;
use super::typescript_inference::{Inference, awaited, grouped, written};
use crate::bindings::Kind;
use crate::nodes::{NodeExt, has_word};
use crate::refusal::{Result, refusal, refuse_if, require};

/// Their type is the same whatever is expected of them.
const SETTLED: &[&str] = &[
    "identifier",
    "member_expression",
    "call_expression",
    "await_expression",
    "as_expression",
    "null",
    "true",
    "false",
    "string",
    "number",
    "template_string",
    "new_expression",
];

#[derive(Default)]
pub struct Types {
    annotations: FxHashMap<usize, String>,
    /// `<T extends U>` and `<T>`.
    pub parameters: String,
    pub arguments: String,
    /// `: T`, or "" where it is inferred.
    pub result: String,
    /// What the host's `return` takes.
    returned: Option<String>,
}

impl Types {
    pub fn of(request: Request, signature: &Signature, place: Place) -> Result<Self> {
        let inference = Inference {
            request,
            host: signature.selection.host,
        };
        let selection = signature.selection;
        let mut types = Self {
            returned: returned_type(selection.host.function, &inference),
            ..Self::default()
        };
        for &variable in signature.inputs.iter().chain(&signature.scratch) {
            let name = signature.variable(variable).name;
            let found = inference.of_variable(variable, 0);
            let found =
                found.ok_or_else(|| refusal!("the type of `{name}` is not written down"))?;
            types.annotations.insert(variable, format!(": {found}"));
        }
        for &variable in signature
            .outputs
            .iter()
            .filter(|&&it| signature.is_declared_inside(it))
        {
            types.annotations.insert(
                variable,
                written_for_output(signature.variable(variable).node)?.to_owned(),
            );
        }
        types.result = types.result_of(signature)?;
        check_narrowing(signature, |it| inference.is_plain(it))?;
        check_unused(signature)?;
        check_yields(selection)?;
        types.bring_generics(selection, place)?;
        Ok(types)
    }

    /// `: T`, or "".
    pub fn annotation(&self, variable: usize) -> &str {
        self.annotations.get(&variable).map_or("", String::as_str)
    }

    /// The type to give a returned value that would otherwise lose what `return` expects of it.
    pub fn cast(&self, value: Node) -> Option<&str> {
        self.returned.as_deref().filter(|_| !value.is_any(SETTLED))
    }

    fn result_of(&self, signature: &Signature) -> Result<String> {
        let selection = signature.selection;
        require!(
            self.returned.is_some() || !needs_result_type(signature),
            "the type that the function returns is not written down"
        );
        let waits = selection.has_own(&["await"]);
        Ok(
            match self.returned.as_ref().filter(|_| signature.exits.is_tail) {
                Some(returned) if waits => format!(": Promise<{returned}>"),
                Some(returned) if selection.host.function.has("async") => {
                    format!(": {} | Promise<{returned}>", grouped(returned))
                }
                Some(returned) => format!(": {returned}"),
                None => String::new(),
            },
        )
    }

    /// Repeats the type parameters that are out of scope where the function goes.
    fn bring_generics(&mut self, selection: &Selection, place: Place) -> Result<()> {
        let around = selection
            .first
            .ancestors()
            .take_while(|&it| place.anchor.holds(it));
        let all = Vec::from_iter(
            around
                .filter_map(|it| it.child("type_parameters"))
                .flat_map(Node::named_children),
        );
        let casts = self
            .returned
            .iter()
            .filter(|_| selection.has_own(&["return_statement"]));
        let mut used = Vec::from_iter(
            self.annotations
                .values()
                .chain([&self.result])
                .chain(casts)
                .cloned(),
        )
        .join(" ");
        let bindings = &selection.host.bindings;
        let is_local = |it: &&crate::bindings::Variable| {
            place.anchor.holds(it.scope)
                && (it.kind == Kind::Item && it.node.parent_kind() != "type_parameter"
                    || used.contains(&format!("typeof {}", it.name)))
        };
        refuse_if!(
            it = bindings
                .variables
                .iter()
                .filter(is_local)
                .find(|it| has_word(&used, it.name)),
            "a type needs `{}`, which is declared in the function",
            it.name
        );
        require!(
            place.is_method || !has_word(&used, "this"),
            "a type needs `this`"
        );
        used.extend(
            selection
                .nodes()
                .filter(|it| it.kind() == "type_identifier")
                .flat_map(|it| [" ", it.text()]),
        );
        for _ in &all {
            let needed = String::from_iter(
                all.iter()
                    .filter(|it| has_word(&used, it.text_of("name")))
                    .flat_map(|it| [" ", it.text()]),
            );
            used += &needed;
        }
        let needed = Vec::from_iter(
            all.into_iter()
                .filter(|it| has_word(&used, it.text_of("name"))),
        );
        if !needed.is_empty() {
            let declared = |it: &Node| {
                [it.text_of("name"), it.text_of("constraint")]
                    .join(" ")
                    .trim_end()
                    .to_owned()
            };
            self.parameters = format!(
                "<{}>",
                Vec::from_iter(needed.iter().map(declared)).join(", ")
            );
            self.arguments = format!(
                "<{}>",
                Vec::from_iter(needed.iter().map(|it| it.text_of("name"))).join(", ")
            );
        }
        Ok(())
    }
}

fn written_for_output(name: Node<'_>) -> Result<&str> {
    let declarator = name
        .parent()
        .filter(|it| it.kind() == "variable_declarator");
    let (written, value) = declarator.map_or(("", "destructured"), |it| {
        (it.text_of("type"), it.text_of("value"))
    });
    require!(
        !written.is_empty() || !matches!(value, "" | "[]" | "null" | "undefined"),
        "the type of `{}` is not written down",
        name.text()
    );
    let is_literal = |it: Node| it.is_any(&["string", "number", "true", "false"]);
    let literal = declarator
        .and_then(|it| it.child("value"))
        .is_some_and(is_literal);
    let is_constant = name.ancestors().nth(1).is_some_and(|it| it.has("const"));
    require!(
        !(written.is_empty() && literal && is_constant),
        "`{}` would lose its literal type",
        name.text()
    );
    Ok(written)
}

fn returned_type(function: Node, inference: &Inference) -> Option<String> {
    let Some(written) = written(function, "return_type") else {
        let result = format!("ReturnType<{}>", inference.expected_of(function)?);
        let awaited = function.has("async").then(|| format!("Awaited<{result}>"));
        return (!function.has("*")).then(|| awaited.unwrap_or(result));
    };
    if function.has("*") {
        return None;
    }
    if function.has("async") {
        awaited(&written)
    } else {
        Some(written)
    }
}

/// Whether a returned value takes its type from what the function is expected to return.
fn needs_result_type(signature: &Signature) -> bool {
    let (function, exits) = (signature.selection.host.function, &signature.exits);
    let mut values = exits
        .taken
        .iter()
        .flat_map(|it| &it.jumps)
        .filter_map(|it| it.node.first());
    let is_inferred = |it: Node| it.is_any(SETTLED) && !it.is_any(&["string", "new_expression"]);
    let holder = function.parent().unwrap_or(function);
    let is_expected = !holder.is_any(&[
        "variable_declarator",
        "program",
        "export_statement",
        "statement_block",
        "class_body",
    ]) || holder.child("type").is_some();
    !values.all(is_inferred)
        && (is_expected || !exits.is_tail || function.child("return_type").is_some())
}

/// Many projects make an error of a variable that is never read.
fn check_unused(signature: &Signature) -> Result<()> {
    let selection = signature.selection;
    let is_read = |it: usize| {
        selection
            .host
            .bindings
            .mentions_of(it)
            .any(|it| it.access.reads() && !selection.holds(it.node))
    };
    let unused = signature.scratch.iter().find(|&&it| !is_read(it));
    refuse_if!(
        &at = unused,
        "`{}` would be declared and not used",
        signature.variable(at).name
    );
    Ok(())
}

fn check_yields(selection: &Selection) -> Result<()> {
    let is_answered =
        |it: &Node| it.kind() == "yield_expression" && it.parent_kind() != "expression_statement";
    refuse_if!(
        it = selection.own_nodes().find(is_answered),
        "the type of what `yield` gives on line {} is not written down",
        it.line()
    );
    Ok(())
}
