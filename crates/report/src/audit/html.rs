//! `audit --format html`. The page draws itself from the data that this module embeds.

use askama::Template;
use serde_json::{Value, json};
use sprag_gate::Finding;
use sprag_gate::audit::{Excerpt, History, SurveyedFile};

use super::folders::FolderGraph;
use super::{Audit, subject};

/// What only the page shows.
pub struct Details {
    /// For the first hotspots, in their order.
    pub advice: Vec<Option<Finding>>,
    pub excerpts: Vec<Excerpt>,
    /// Newest first: one for each step of `history`.
    pub past: Vec<PastCommit>,
    pub history: History,
}

pub struct PastCommit {
    /// Empty for uncommitted work.
    pub id: String,
    pub subject: String,
    pub time: i64,
}

#[derive(Template)]
#[template(path = "audit/page.html")]
struct Page<'a> {
    name: &'a str,
    data: String,
    style: &'static str,
    scripts: [&'static str; 8],
}

pub fn html(audit: &Audit, details: &Details) -> String {
    let page = Page {
        // The folder's name alone, since the page is made to be passed on.
        name: audit.root.rsplit(['/', '\\']).next().unwrap_or_default(),
        // No `<` is left that could end the element around the data.
        data: data(audit, details).to_string().replace('<', "\\u003c"),
        style: include_str!("../../templates/audit/page.css"),
        scripts: [
            include_str!("../../templates/audit/data.js"),
            include_str!("../../templates/audit/elements.js"),
            include_str!("../../templates/audit/address.js"),
            include_str!("../../templates/audit/source.js"),
            include_str!("../../templates/audit/treemap.js"),
            include_str!("../../templates/audit/charts.js"),
            include_str!("../../templates/audit/graph.js"),
            include_str!("../../templates/audit/tables.js"),
        ],
    };
    page.render().expect("the fields are plain text")
}

fn data(audit: &Audit, details: &Details) -> Value {
    let survey = &audit.survey;
    let past = details.past.iter().zip(&details.history.offenders);
    let past = past.map(|(it, offenders)| {
        json!({"id": it.id, "subject": it.subject, "time": it.time, "offenders": offenders})
    });
    let cycles = survey.cycles.iter();
    let cycles = cycles.map(|it| json!({"files": it.files, "example": it.example}));
    json!({
        "files": Vec::from_iter(survey.files.iter().map(|it| file(audit, it))),
        "hotspots": hotspots(audit, details),
        "faults": super::faults::json(&survey.faults),
        "excerpts": Vec::from_iter(details.excerpts.iter().map(excerpt)),
        "folders": Vec::from_iter(FolderGraph::of(audit).boxes.iter().map(|it| it.path)),
        "isShallow": audit.is_shallow,
        "cycles": Vec::from_iter(cycles),
        "past": Vec::from_iter(past),
        "commitsCounted": audit.churn.commits,
        "waivers": Vec::from_iter(audit.waivers.iter().map(|it| {
            json!({"rule": it.rule, "path": it.file, "what": it.message, "who": it.who, "why": it.why})
        })),
        "notes": ([super::unseen(&audit.unseen), survey.notes.clone()].concat()),
    })
}

fn file(audit: &Audit, file: &SurveyedFile) -> Value {
    let files = &audit.survey.files;
    let place = |path: &str| files.binary_search_by(|it| (*it.path).cmp(path)).ok();
    let imports = file.imports.iter().filter_map(|edge| place(&edge.target));
    json!({
        "path": file.path,
        "test": file.is_test,
        "lines": file.measures.lines,
        "limit": audit.policy.limits_for(&file.path).complexity,
        "fanIn": file.fan_in,
        "fanOut": file.fan_out,
        "changes": audit.churn.of(&file.path),
        "imports": Vec::from_iter(imports),
        "strength": file.strength.as_ref().map(super::json::strength),
    })
}

fn hotspots(audit: &Audit, details: &Details) -> Vec<Value> {
    let survey = &audit.survey;
    let hotspot = |(rank, at): (usize, usize)| {
        let offender = &survey.offenders[at];
        let item = &offender.item;
        json!({
            "rule": offender.rule,
            "file": survey.files.partition_point(|file| file.path < item.place.path),
            "line": item.line,
            "name": subject(offender),
            "value": item.value,
            "limit": item.limit,
            "weight": offender.weight(),
            "traced": History::traces(offender.rule),
            "crossed": details.history.crossed_at[at],
            "advice": advice(details, rank),
        })
    };
    audit
        .ranking()
        .into_iter()
        .enumerate()
        .map(hotspot)
        .collect()
}

/// Or why there is none.
fn advice(details: &Details, rank: usize) -> String {
    let most = details.advice.len();
    match details.advice.get(rank) {
        Some(Some(finding)) if !finding.fix.is_empty() => finding.fix.clone(),
        Some(_) => "sprag found no step to advise for this.".to_owned(),
        None => format!(
            "To keep this page quick, only the first {most} hotspots come with advice. For this \
             one, audit its file alone."
        ),
    }
}

fn excerpt(excerpt: &Excerpt) -> Value {
    let function = &excerpt.function;
    let decisions = excerpt
        .decisions
        .iter()
        .map(|it| json!([it.line, it.label]));
    json!({
        "file": excerpt.file,
        "name": function.name,
        "line": function.line,
        "lines": function.lines,
        "complexity": function.complexity,
        "source": excerpt.source,
        "decisions": Vec::from_iter(decisions),
    })
}
