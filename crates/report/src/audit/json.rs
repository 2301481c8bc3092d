//! `audit --format json`.

use serde::Serialize;
use serde_json::{Value, json};
use sprag_gate::audit::{Offender, Strength, SurveyedFile, Unseen};
use sprag_syntax::Language;
use sprag_syntax::measures::Function;

use super::Audit;

const HUBS: usize = 20;

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    root: &'a str,
    files_read: usize,
    files: Vec<File<'a>>,
    hotspots: Vec<Value>,
    faults: Vec<Value>,
    cycles: Vec<Value>,
    hubs: Vec<&'a str>,
    unseen: &'a Unseen,
    notes: &'a [String],
}

#[derive(Serialize)]
struct File<'a> {
    path: &'a str,
    language: Language,
    test: bool,
    lines: u32,
    changes: u32,
    imports: Vec<&'a str>,
    unresolved: Vec<Value>,
    fan_in: u32,
    fan_out: u32,
    instability: Option<f64>,
    strength: Option<Value>,
    functions: Vec<Unit<'a>>,
}

#[derive(Serialize)]
struct Unit<'a> {
    name: &'a str,
    line: u32,
    end_line: u32,
    lines: u32,
    complexity: u32,
    test: bool,
    top_level: bool,
}

pub fn json(audit: &Audit) -> String {
    let survey = &audit.survey;
    let cycles = survey.cycles.iter();
    let report = Report {
        version: 1,
        root: &audit.root,
        files_read: survey.files.len(),
        files: survey.files.iter().map(|it| file(audit, it)).collect(),
        hotspots: audit.hotspots().into_iter().map(hotspot).collect(),
        faults: super::faults::json(&survey.faults),
        cycles: cycles
            .map(|it| json!({"files": it.files, "example": it.example}))
            .collect(),
        hubs: audit.hubs(HUBS).iter().map(|file| &*file.path).collect(),
        unseen: &audit.unseen,
        notes: &survey.notes,
    };
    serde_json::to_string(&report).expect("plain data") + "\n"
}

fn file<'a>(audit: &Audit, file: &'a SurveyedFile) -> File<'a> {
    let unresolved = file.unresolved.iter();
    let unit = |function: &'a Function| Unit {
        name: &function.name,
        line: function.line,
        end_line: function.end_line,
        lines: function.lines,
        complexity: function.complexity,
        test: file.is_test || function.test_only,
        top_level: function.top_level,
    };
    File {
        path: &file.path,
        language: file.language,
        test: file.is_test,
        lines: file.measures.lines,
        changes: audit.churn.of(&file.path),
        imports: file.imports.iter().map(|edge| &*edge.target).collect(),
        unresolved: unresolved
            .map(|it| json!({"import": it.written, "line": it.line}))
            .collect(),
        fan_in: file.fan_in,
        fan_out: file.fan_out,
        instability: file.instability().map(|it| (it * 100.0).round() / 100.0),
        strength: file.strength.as_ref().map(strength),
        functions: file.measures.functions.iter().map(unit).collect(),
    }
}

pub(super) fn strength(suite: &Strength) -> Value {
    json!({
        "tests": suite.tests,
        "exact": suite.exact,
        "partial": suite.partial,
        "loose": suite.loose,
        "score": suite.score(),
    })
}

fn hotspot(offender: &Offender) -> Value {
    let item = &offender.item;
    json!({
        "rule": offender.rule,
        "path": item.place.path,
        "line": item.line,
        "name": super::subject(offender),
        "value": item.value,
        "limit": item.limit,
    })
}
