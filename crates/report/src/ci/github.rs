//! Workflow commands, which GitHub shows as annotations.

use sprag_gate::Finding;

use crate::{Judgement, plain};

pub fn github(judgement: &Judgement) -> String {
    let annotations: String = judgement.verdict.findings.iter().map(annotation).collect();
    let summary = data(&super::summary(judgement));
    let remarks = super::remarks(judgement).into_iter();
    let notices: String = remarks
        .map(|line| format!("::notice::{}\n", data(&line)))
        .collect();
    format!("{annotations}{notices}sprag: {summary}\n")
}

fn annotation(finding: &Finding) -> String {
    let level = if finding.blocks() { "error" } else { "warning" };
    format!(
        "::{level} file={},line={},title={}::{}%0A{}\n",
        property(&finding.path),
        super::line(finding),
        property(&format!("sprag {} ({})", finding.rule, finding.id)),
        data(&finding.message),
        data(&finding.fix),
    )
}

fn data(text: &str) -> String {
    let escaped = text.replace('%', "%25").replace('\r', "%0D");
    // The runner also obeys `##[command]`, anywhere in a line.
    plain(&escaped.replace('\n', "%0A")).replace("##[", "## [")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
