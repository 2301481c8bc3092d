//! One settings file, edited so that its comments, layout and other hooks stay.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sprag_snapshot::document::{self, entries};
use sprag_tooling::agent_settings::{self, DISABLE_ALL_HOOKS, Handler};
use sprag_tooling::hook_endings::without_ending;

const BOM: &str = "\u{feff}";

pub struct Settings {
    bom: &'static str,
    document: CstRootNode,
    top: CstObject,
}

/// A hook that runs sprag.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hook {
    pub event: String,
    pub command: String,
    /// Its matcher and other options, any of which can keep it from running or from blocking.
    options: Vec<String>,
}

impl Settings {
    /// A missing file holds no settings.
    pub fn read(path: &Path) -> Result<Self> {
        let parsed = match std::fs::read_to_string(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Self::parse(""),
            read => read.map_err(Into::into).and_then(|text| Self::parse(&text)),
        };
        parsed.with_context(|| format!("cannot read {}", path.display()))
    }

    pub(super) fn parse(text: &str) -> Result<Self> {
        let body = text.strip_prefix(BOM);
        let jsonc = ParseOptions {
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            ..ParseOptions::default()
        };
        let document = CstRootNode::parse(body.unwrap_or(text), &jsonc)?;
        Ok(Self {
            bom: body.map_or("", |_| BOM),
            top: document
                .object_value_or_create()
                .context("it is not a JSON object")?,
            document,
        })
    }

    pub(super) fn text(&self) -> String {
        format!("{}{}", self.bom, self.document)
    }

    pub fn hooks(&self) -> Vec<Hook> {
        self.handlers().into_iter().map(|(hook, _)| hook).collect()
    }

    pub fn command(&self, event: &str) -> Option<String> {
        let hook = self.hooks().into_iter().find(|hook| hook.event == event)?;
        Some(hook.command)
    }

    /// Claude Code loads nothing from a file with a comment or a trailing comma.
    pub(super) fn is_strict_json(&self) -> bool {
        agent_settings::is_strict_json(&self.document.to_string())
    }

    pub fn disables_all_hooks(&self) -> bool {
        agent_settings::off_switches(&self.value()).any(|key| key == DISABLE_ALL_HOOKS)
    }

    /// Copies each event of `template` for which sprag has no hook here. Where `twin` has one,
    /// its command is taken, since an agent runs equal commands only once.
    pub(super) fn add(&self, template: &Self, twin: Option<&Self>) -> Result<()> {
        if let Some(version) = template.top.get("version").and_then(|key| key.value())
            && self.top.get("version").is_none()
        {
            self.top.insert(0, "version", copy(&version));
        }
        let events = self.top.object_value_or_create("hooks");
        let events = events.context("`hooks` is not an object")?;
        for (hook, handler) in template.handlers() {
            if self.command(&hook.event).is_some() {
                self.renew(&hook, &handler);
                continue;
            }
            let command = twin.and_then(|twin| twin.command(&hook.event));
            if let Some((command, key)) = command.zip(handler.get("command")) {
                key.set_value(command.into());
            }
            let entry = group_of(&handler).unwrap_or(handler);
            let list = events.array_value_or_create(&hook.event);
            list.with_context(|| format!("`hooks.{}` is not a list", hook.event))?
                .append(copy(&node(entry)));
        }
        Ok(())
    }

    /// Brings a hook that an earlier release wrote up to `model`, and keeps what a person added.
    fn renew(&self, model: &Hook, model_handler: &CstObject) {
        let mut handlers = self.handlers();
        handlers.retain(|(hook, _)| hook.is_earlier_form_of(model));
        for (_, handler) in handlers {
            for (name, value) in fields(model_handler) {
                match handler.get(&name) {
                    Some(key) if name == "command" => key.set_value(copy(&value)),
                    None if name.starts_with("timeout") => {
                        drop(handler.append(&name, copy(&value)))
                    }
                    _ => {}
                }
            }
            widen_matcher(&handler, model_handler);
        }
    }

    /// Removes sprag's hooks, and the groups and events that held nothing else.
    pub(super) fn remove(&self) {
        for (hook, handler) in self.handlers() {
            let group = group_of(&handler);
            handler.remove();
            if let Some(group) = group.filter(|group| objects(group, "hooks").is_empty()) {
                group.remove();
            }
            remove_if_empty(&self.top.object_value_or_set("hooks"), &hook.event);
            remove_if_empty(&self.top, "hooks");
        }
    }

    /// Whether there is nothing left that a person wrote.
    pub(super) fn is_blank(&self) -> bool {
        let text: String = self.document.to_string().split_whitespace().collect();
        text == "{}" || text == r#"{"version":1}"#
    }

    fn value(&self) -> Value {
        document::json(&self.document.to_string()).unwrap_or_default()
    }

    fn handlers(&self) -> Vec<(Hook, CstObject)> {
        let value = self.value();
        let with_node = |handler| Some((Hook::of(handler)?, self.node_of(handler)?));
        let handlers = agent_settings::handlers(&value);
        handlers.iter().filter_map(with_node).collect()
    }

    fn node_of(&self, handler: &Handler) -> Option<CstObject> {
        let element = |holder: &CstObject, key: &str, at: usize| {
            holder.array_value(key)?.elements().get(at)?.as_object()
        };
        let (outer, inner) = handler.place;
        let group = element(&self.top.object_value("hooks")?, handler.event, outer)?;
        match inner {
            Some(inner) => element(&group, "hooks", inner),
            None => Some(group),
        }
    }
}

impl Hook {
    /// Whether a person has joined commands of their own to sprag's.
    pub fn runs_more_than_sprag(&self) -> bool {
        without_ending(&self.command, &self.event).contains([';', '&', '|', '\n'])
    }

    /// In the agent's own unit.
    pub(super) fn timeout(&self) -> Option<f64> {
        let value = |key| {
            let mut options = self.options.iter();
            options.find_map(|option| option.strip_prefix(key)?.parse().ok())
        };
        value("timeoutSec=").or_else(|| value("timeout="))
    }

    fn is_earlier_form_of(&self, model: &Self) -> bool {
        let [own, wanted] = [self, model].map(|it| without_ending(&it.command, &it.event));
        self.event == model.event && own == wanted && self.command != model.command
    }

    fn of(handler: &Handler) -> Option<Self> {
        let command = handler.options["command"].as_str()?;
        let words: Vec<_> = command.split_whitespace().collect();
        let mut pairs = words.windows(2);
        pairs.find(|pair| pair[0].to_lowercase().contains("sprag") && pair[1] == "hook")?;
        let mut options: Vec<_> = entries(handler.group)
            .chain(entries(handler.options))
            .filter(|(name, _)| !matches!(*name, "hooks" | "command" | "statusMessage"))
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        options.sort();
        options.dedup();
        Some(Self {
            event: handler.event.to_owned(),
            command: command.to_owned(),
            options,
        })
    }
}

fn fields(object: &CstObject) -> impl Iterator<Item = (String, CstNode)> {
    let keys = object.properties().into_iter();
    keys.filter_map(|key| Some((key.decoded_name()?, key.value()?)))
}

/// Takes the model's matcher if that only adds tools, and no other hook shares it.
fn widen_matcher(handler: &CstObject, model: &CstObject) -> Option<()> {
    let group = group_of(handler).filter(|group| objects(group, "hooks").len() == 1)?;
    let key = group.get("matcher")?;
    let wider = string(&group_of(model)?.get("matcher")?.value()?)?;
    if wider.starts_with(&format!("{}|", string(&key.value()?)?)) {
        key.set_value(wider.into());
    }
    Some(())
}

/// The `{"matcher": …, "hooks": […]}` around a handler, where the agent groups them.
fn group_of(handler: &CstObject) -> Option<CstObject> {
    let key = handler.parent()?.parent()?.as_object_prop()?;
    (key.decoded_name()? == "hooks").then_some(key.parent()?.as_object()?)
}

fn objects(object: &CstObject, key: &str) -> Vec<CstObject> {
    let lists = object.array_value(key).into_iter();
    let elements = lists.flat_map(|list| list.elements());
    elements.filter_map(|entry| entry.as_object()).collect()
}

fn remove_if_empty(object: &CstObject, name: &str) {
    let is_empty = |value: CstNode| value.children_exclude_trivia_and_tokens().is_empty();
    let key = object.get(name);
    if let Some(key) = key.filter(|key| key.value().is_some_and(is_empty)) {
        key.remove();
    }
}

fn node(object: CstObject) -> CstNode {
    CstNode::Container(jsonc_parser::cst::CstContainerNode::Object(object))
}

fn string(value: &CstNode) -> Option<String> {
    value.as_string_lit()?.decoded_value().ok()
}

/// A value of a template, which holds only objects, lists, strings and numbers.
fn copy(value: &CstNode) -> CstInputValue {
    if let Some(object) = value.as_object() {
        let pairs = fields(&object).map(|(name, value)| (name, copy(&value)));
        return CstInputValue::Object(pairs.collect());
    }
    match value.as_array() {
        Some(list) => CstInputValue::Array(list.elements().iter().map(copy).collect()),
        None => string(value).map_or_else(|| CstInputValue::Number(value.to_string()), Into::into),
    }
}
