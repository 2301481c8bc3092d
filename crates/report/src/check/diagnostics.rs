//! Findings for a person, in the style of rustc.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use sprag_gate::Finding;

use super::{decisions_and_notes, figures, footing};
use crate::{Judgement, counted, plain};

/// With colour codes, which the caller's stream drops where they are unwanted.
pub fn diagnostics(judgement: &Judgement) -> String {
    let renderer = Renderer::styled();
    let mut text = String::new();
    for finding in &judgement.verdict.findings {
        let source = judgement.sources.get(&finding.path);
        text += &renderer.render(&[group(finding, source.map(String::as_str))]);
        text += "\n\n";
    }
    text.extend(decisions_and_notes(judgement).map(|line| line + "\n"));
    text + &summary(judgement)
}

fn group<'a>(finding: &Finding, source: Option<&'a str>) -> Group<'a> {
    let level = if finding.blocks() {
        Level::ERROR
    } else {
        Level::WARNING
    };
    let title = level.primary_title(plain(&finding.message));
    let group = Group::with_title(title.id(finding.rule.name()));
    let group = match source.and_then(|source| snippet(finding, source)) {
        Some(snippet) => group.element(snippet),
        None => group.element(Origin::path(plain(&finding.path)).line(finding.line as usize)),
    };
    group
        .element(Level::HELP.message(plain(&finding.fix)))
        .element(Level::NOTE.with_name("id").message(finding.id.clone()))
}

type Annotated<'a> = Snippet<'a, annotate_snippets::Annotation<'a>>;

fn snippet<'a>(finding: &Finding, source: &'a str) -> Option<Annotated<'a>> {
    let label = finding.growth.map(figures);
    let primary = AnnotationKind::Primary.span(code_on(source, finding.line)?);
    let spots = finding.spots.iter().filter_map(|spot| {
        let context = AnnotationKind::Context.span(code_on(source, spot.line)?);
        Some(context.label(plain(&spot.label)))
    });
    let snippet = Snippet::source(source).path(plain(&finding.path));
    Some(snippet.annotation(primary.label(label)).annotations(spots))
}

/// The bytes of a line, less its indentation.
fn code_on(source: &str, line: u32) -> Option<std::ops::Range<usize>> {
    let text = source
        .split('\n')
        .nth(line.checked_sub(1)? as usize)?
        .trim();
    let start = text.as_ptr().addr() - source.as_ptr().addr();
    (!text.is_empty()).then_some(start..start + text.len())
}

fn summary(judgement: &Judgement) -> String {
    let findings = &judgement.verdict.findings;
    let blocks = findings.iter().filter(|it| it.blocks()).count();
    let warnings = match findings.len() - blocks {
        0 => String::new(),
        count => format!(", with {}", counted(count, "warning")),
    };
    let footing = footing(judgement);
    if blocks == 0 {
        return format!("sprag: passed{warnings} ({footing})\n");
    }
    format!(
        "sprag: blocked by {}{warnings} ({footing})\n\
         `sprag explain RULE` says more. If a finding is right to keep, a person can run `sprag \
         approve [ID] --reason TEXT`.\n",
        counted(blocks, "finding")
    )
}
