//! The summary of a change in Markdown, for a job or a comment: what blocks, what waits for a
//! maintainer, which tests were rewritten and what got better.

use sprag_gate::ratchet::Gain;
use sprag_gate::waiver::{WAIVERS_DIR, Waiver};
use sprag_gate::{Asked, Finding, Rule, Verdict};

use super::markdown::{code, prose, quoted};
use crate::Judgement;

/// Room for the entries within GitHub's 65,536 characters for a comment.
const ROOM: usize = 60_000;
/// What each later section keeps for itself, however long those before it are.
const LEAST_ROOM: usize = 4_000;

const HOW_TO_APPROVE: &str = "**To approve, add the label `sprag-approved`** to the pull \
    request. It holds for this commit: after a push, take it off and add it again.";
const HOW_TO_APPROVE_ON_GITLAB: &str = "**To approve, run the job `sprag`** as one of the \
    people in `SPRAG_APPROVERS`. It holds for this commit.";

/// Where the summary is read, which decides the step that approves.
#[derive(Clone, Copy)]
pub enum Forge {
    GitHub,
    GitLab,
}

struct Section {
    title: &'static str,
    opening: String,
    entries: Vec<String>,
}

pub fn markdown(judgement: &Judgement, forge: Forge) -> String {
    let mut sections = sections(judgement, forge);
    sections.retain(|it| !it.entries.is_empty());
    let mut page = format!("## sprag: {}\n", outcome(judgement));
    for (at, section) in sections.iter().enumerate() {
        let later = sections.len() - at - 1;
        section.add_to(&mut page, ROOM - later * LEAST_ROOM);
    }
    page + &format!("\n{}\n", prose(&super::summary(judgement)))
}

fn outcome(judgement: &Judgement) -> &'static str {
    let verdict = &judgement.verdict;
    let mut blocking = verdict.findings.iter().filter(|it| it.blocks());
    if blocking.any(|it| !waits(verdict, it)) {
        "blocked"
    } else if verdict.blocks() {
        "waits for a maintainer"
    } else if verdict.overridden.is_empty() {
        "pass"
    } else {
        "pass, by override"
    }
}

fn sections(judgement: &Judgement, forge: Forge) -> Vec<Section> {
    let verdict = &judgement.verdict;
    let findings = |is_wanted: &dyn Fn(&Finding) -> bool| {
        let wanted = verdict.findings.iter().filter(|it| is_wanted(it));
        Vec::from_iter(wanted.map(with_advice))
    };
    let is_of_tests = |it: &Finding| it.rule.guards_tests();
    let how_to_approve = match forge {
        Forge::GitHub => HOW_TO_APPROVE,
        Forge::GitLab => HOW_TO_APPROVE_ON_GITLAB,
    };
    let notes = judgement.notes.iter();
    let section = |title, entries| Section {
        title,
        opening: String::new(),
        entries,
    };
    vec![
        section(
            "What blocks",
            findings(&|it| it.blocks() && !waits(verdict, it)),
        ),
        Section {
            opening: format!("{how_to_approve}\n\n"),
            ..section("Waits for a maintainer", requests(verdict))
        },
        section("Overridden", verdict.overridden.iter().map(entry).collect()),
        section("Approved", verdict.waived.iter().map(approved).collect()),
        section(
            "Rewritten tests",
            findings(&|it| !it.blocks() && is_of_tests(it)),
        ),
        section(
            "What got better",
            judgement.gains.iter().map(gain).collect(),
        ),
        section("Warnings", findings(&|it| !it.blocks() && !is_of_tests(it))),
        section(
            "Notes",
            notes.map(|it| format!("- {}\n", prose(it))).collect(),
        ),
    ]
}

impl Section {
    fn add_to(&self, page: &mut String, room: usize) {
        *page += &format!("\n### {}\n\n{}", self.title, self.opening);
        for (shown, entry) in self.entries.iter().enumerate() {
            if page.len() + entry.len() > room {
                *page += &format!("\nAnd {} more.\n", self.entries.len() - shown);
                break;
            }
            *page += entry;
        }
    }
}

/// Whether a maintainer's word would end this finding.
fn waits(verdict: &Verdict, finding: &Finding) -> bool {
    is_new_waiver(finding) || verdict.asked.iter().any(|it| it.finding.id == finding.id)
}

fn is_new_waiver(finding: &Finding) -> bool {
    finding.rule == Rule::Policy && finding.path.starts_with(WAIVERS_DIR)
}

/// Each finding in sprag's own words with the reason given, then the waivers that fit none.
fn requests(verdict: &Verdict) -> Vec<String> {
    let is_shown = |waiver: &Finding| {
        let mut asked = verdict.asked.iter();
        asked.any(|it| it.stated_in.as_deref() == Some(&waiver.path))
    };
    let findings = verdict.findings.iter();
    let idle = findings.filter(|it| is_new_waiver(it) && !is_shown(it));
    let idle = idle.map(|it| {
        let said = quoted(&it.message);
        format!(
            "- {} fits no finding of these commits.\n\n  > {said}\n",
            code(&it.path)
        )
    });
    verdict.asked.iter().map(request).chain(idle).collect()
}

fn request(asked: &Asked) -> String {
    let (who, why) = (quoted(&asked.who), quoted(&asked.why));
    let size = asked.finding.growth.map(|it| it.after);
    let larger = asked
        .up_to
        .filter(|&most| size.is_some_and(|now| most > now));
    let larger = larger.map(|most| format!(", for up to {most}"));
    let (entry, larger) = (entry(&asked.finding), larger.unwrap_or_default());
    format!("{entry}\n  Asked by {who}{larger}:\n\n  > {why}\n")
}

fn entry(finding: &Finding) -> String {
    format!(
        "- {} at {} ({})\n\n  {}\n",
        code(finding.rule.name()),
        code(&format!("{}:{}", finding.path, super::line(finding))),
        code(&finding.id),
        prose(&finding.message),
    )
}

fn with_advice(finding: &Finding) -> String {
    format!("{}\n  {}\n", entry(finding), prose(&finding.fix))
}

fn approved(waiver: &Waiver) -> String {
    let (rule, file) = (code(waiver.rule.name()), code(&waiver.file));
    let (role, who, why) = (waiver.role(), quoted(&waiver.who), quoted(&waiver.why));
    format!("- {rule} in {file}, {role} {who}:\n\n  > {why}\n")
}

fn gain(gain: &Gain) -> String {
    let Gain { before, limit, .. } = gain;
    let place = match gain.name.as_str() {
        "" => code(&gain.path),
        name => format!("{} in {}", code(name), code(&gain.path)),
    };
    let figures = match (gain.after, limit) {
        (None, 0) => "gone".to_owned(),
        (None, _) => format!("{before} → gone"),
        (Some(after), 0) => format!("{before} → {after}"),
        (Some(after), _) => format!("{before} → {after}, limit {limit}"),
    };
    format!("- {} of {place}: {figures}\n", code(gain.rule.name()))
}
