//! sprag in the settings of coding agents.

use serde_json::Value;
use sprag_grammars::tools::listed;
use sprag_snapshot::document::{entries, items, text, texts};
use sprag_tooling::agent_settings::{FORMATS, Handler, handlers, is_settings, off_switches};
use sprag_tooling::hook_endings::{for_powershell_alone, without_ending};
use sprag_tooling::runners::Condition;

use super::{Wire, finding};
use crate::{Change, Finding};
use sprag_tooling::ci::Job;
use sprag_tooling::commands::{LENIENT, Step, Tracer};

/// A handler's keys that are read elsewhere, or that weaken nothing.
const PLAIN_KEYS: &str = "command bash powershell matcher timeout timeoutSec loop_limit name description \
    statusMessage comment onFailure failClosed";
const ENOUGH_SECONDS: f64 = 10.0;
const ENOUGH_LOOPS: f64 = 20.0;

pub fn wires(tracer: &Tracer) -> Vec<Wire> {
    let mut wires = Vec::new();
    for format in &FORMATS {
        let paths = tracer.files.under(format.start).iter();
        for path in paths.filter(|path| is_settings(path)) {
            if format.loads(path, &tracer.files.text(path).unwrap_or_default()) {
                let settings = Settings {
                    tracer,
                    path,
                    document: &tracer.runners.document(path),
                    per_second: format.per_second,
                };
                wires.extend(settings.wires(format.agent));
            }
        }
    }
    wires
}

struct Settings<'a> {
    tracer: &'a Tracer<'a>,
    path: &'a str,
    document: &'a Value,
    per_second: f64,
}

impl Settings<'_> {
    fn wires(&self, agent: &str) -> Vec<Wire> {
        let plugins = entries(&self.document["enabledPlugins"])
            .filter(|(name, on)| name.starts_with("sprag@") && **on == true);
        let mut wires: Vec<Wire> = plugins
            .map(|(name, _)| Wire::new(&format!("the plugin {name}"), &Step::of(self.path)))
            .collect();
        for handler in handlers(self.document) {
            let door = format!("{agent}'s {} hook", handler.event);
            wires.extend(self.handler(&door, &handler));
        }
        wires
    }

    fn handler(&self, door: &str, entry: &Handler) -> Vec<Wire> {
        let (group, handler) = (entry.group, entry.options);
        let script = text(handler.get("command").unwrap_or(&handler["bash"]));
        let script = without_ending(&script, entry.event);
        let unread = for_powershell_alone(script)
            .map(|part| Condition::new(format!("goes on in PowerShell with `{part}`")));
        let mut step = Step::of(self.path)
            .provided(matcher(&group["matcher"]))
            .provided(unread)
            .provided(self.obstacles(handler));
        step.variables.extend(
            entries(&self.document["env"]).map(|(name, value)| (name.to_owned(), text(value))),
        );
        step.variables
            .insert("CLAUDE_PROJECT_DIR".to_owned(), ".".to_owned());
        let mut wires = Wire::all_in(
            door,
            &Job::of(
                self.tracer
                    .script(&without_loud_fallback(script), LENIENT, &step),
            ),
        );
        for wire in &mut wires {
            wire.conditions.extend(
                wire.redirected
                    .then(|| Condition::new("has its input or output redirected")),
            );
            wire.strengths.extend(
                ["onFailure", "failClosed"]
                    .into_iter()
                    .filter(|key| listed("block true", &text(&handler[key])))
                    .map(str::to_owned),
            );
            let enough = [
                ("timeout", ENOUGH_SECONDS * self.per_second),
                ("timeoutSec", ENOUGH_SECONDS),
                ("loop_limit", ENOUGH_LOOPS),
            ];
            wire.allowances.extend(
                enough
                    .into_iter()
                    .filter_map(|(key, enough)| Some((key, handler[key].as_f64()?, enough))),
            );
        }
        wires
    }

    /// Settings such as `async`, which may keep a handler from running or from blocking.
    fn obstacles(&self, handler: &Value) -> Vec<Condition> {
        let is_plain = |key: &str, value: &Value| {
            listed(PLAIN_KEYS, key) || *value == (key == "enabled") || *value == "command"
        };
        let own = entries(handler).filter(|(key, value)| !is_plain(key, value));
        let cap = entries(&self.document["env"])
            .filter(|(name, _)| name.contains("HOOK") || *name == "CLAUDE_CODE_SIMPLE");
        let mut obstacles: Vec<Condition> = own
            .chain(cap)
            .map(|(key, value)| Condition::new(format!("runs with `{key}`: {value}")))
            .collect();
        let mut disabled = ["hooksConfig", "hooks"]
            .into_iter()
            .flat_map(|key| items(&self.document[key]["disabled"]));
        let is_disabled =
            disabled.any(|name| [&handler["name"], &handler["command"]].contains(&name));
        obstacles.extend(is_disabled.then(|| Condition::new("is listed as `disabled`")));
        obstacles
    }
}

/// A fallback that prints a refusal heeds the failure.
fn without_loud_fallback(script: &str) -> String {
    let refuses = |fallback: &str| {
        !fallback.contains([';', '>', '|'])
            && ["\"block\"", "followup_message"]
                .iter()
                .any(|it| fallback.contains(it))
    };
    let loud = script
        .rsplit_once("|| echo")
        .filter(|(_, fallback)| refuses(fallback));
    loud.map_or(script, |(command, _)| command).to_owned()
}

fn matcher(value: &Value) -> Option<Condition> {
    let matcher =
        Some(texts(value).concat()).filter(|it| !["", "*", ".*"].contains(&it.as_str()))?;
    let alternatives = matcher.split('|').map(|it| it.trim().to_owned());
    Some(Condition::any_of(
        "matcher",
        alternatives,
        format!("runs only for `{matcher}`"),
    ))
}

pub fn switched_off(change: &Change, base: &Tracer, new: &Tracer) -> Vec<Finding> {
    let switches = |tracer: &Tracer, path: &str| {
        let document = tracer.runners.document(path);
        let plugins = entries(&document["enabledPlugins"])
            .filter(|(name, on)| name.starts_with("sprag@") && **on == false);
        off_switches(&document)
            .map(str::to_owned)
            .chain(plugins.map(|(name, _)| name.to_owned()))
            .collect::<Vec<_>>()
    };
    let findings = |path: &str| {
        let before = switches(base, path);
        let thrown = switches(new, path)
            .into_iter()
            .filter(|key| !before.contains(key));
        thrown
            .map(|key| {
                finding(
                    change,
                    path,
                    &key,
                    format!("`{key}` switches the agent's hooks off"),
                )
            })
            .collect::<Vec<_>>()
    };
    change
        .paths
        .iter()
        .filter(|path| is_settings(path))
        .flat_map(|path| findings(path))
        .collect()
}
