//! Gives the findings on complexity and size the commands that mend them.

use std::fmt::Write;

use sprag_refactor::plan::{self, Bounds, ByHand, Draft, Identity, Step};
use sprag_snapshot::Snapshot;
use sprag_syntax::measures::advice::Metric;

use crate::rules::type_size;
use crate::{Finding, Policy, Rule, Severity, Side};

/// A prompt has room for no more.
pub const SHOWN: usize = 6;
/// A helper that needs more is no easier to read than its lines were.
const MOST_PARAMETERS: usize = 5;

/// The commands of a file go to its first finding, since each leaves the lines for the next.
/// `base` is the code before the change, if there is a change.
pub fn add_commands(
    side: &Side,
    base: Option<&dyn Snapshot>,
    policy: &Policy,
    findings: &mut [Finding],
    shown: usize,
) {
    let mut paths = Vec::new();
    for finding in findings.iter().take(shown).filter(|it| is_mendable(it)) {
        paths.extend((!paths.contains(&finding.path)).then(|| finding.path.clone()));
    }
    let mut names = 0;
    for path in &paths {
        let old_text = base.and_then(|it| it.text(path)).unwrap_or_default();
        let limits = policy.limits_for(path);
        let bounds = Bounds {
            complexity: limits.complexity,
            function_lines: limits.function_lines,
            file_lines: limits.file_lines,
            parameters: MOST_PARAMETERS.min(limits.parameters as usize),
        };
        let Some(mut draft) = Draft::of(side, path, &old_text, bounds) else {
            continue;
        };
        draft.names = names;
        let own = Vec::from_iter(
            findings
                .iter_mut()
                .filter(|it| it.path == *path && is_mendable(it)),
        );
        let file_allowed = file_allowed(
            &draft,
            base.and_then(|it| it.measures(path)).map(|it| it.lines),
            policy,
            &own,
        );
        let mut mend = Mend {
            side,
            policy,
            draft,
            file_allowed,
        };
        mend.advise(own);
        names = mend.draft.names;
    }
}

fn is_mendable(finding: &Finding) -> bool {
    finding.blocks()
        && finding.growth.is_some()
        && (metric(finding).is_some() || finding.rule == Rule::FileSize)
}

fn metric(finding: &Finding) -> Option<Metric> {
    match finding.rule {
        Rule::Complexity => Some(Metric::Complexity),
        Rule::FunctionSize => Some(Metric::Lines),
        _ => None,
    }
}

/// How long the file may be once it is mended.
fn file_allowed(
    draft: &Draft,
    before: Option<u32>,
    policy: &Policy,
    findings: &[&mut Finding],
) -> u32 {
    let stated = findings
        .iter()
        .find(|it| it.rule == Rule::FileSize)
        .and_then(|it| it.growth);
    let held = draft
        .measures()
        .lines
        .max(before.unwrap_or(0))
        .max(policy.limits_for(&findings[0].path).file_lines);
    match policy.severity(Rule::FileSize) {
        Severity::Block => stated.map_or(held, |it| it.allowed),
        Severity::Warn | Severity::Off => u32::MAX,
    }
}

struct Mend<'a> {
    side: &'a Side<'a>,
    policy: &'a Policy,
    draft: Draft<'a>,
    file_allowed: u32,
}

/// What the commands do for one finding.
#[derive(Default)]
struct Outcome {
    /// `None` if it is not known.
    left: Option<u32>,
    by_hand: Option<ByHand>,
    table: Option<plan::Table>,
}

impl Mend<'_> {
    fn advise(&mut self, mut findings: Vec<&mut Finding>) {
        let measures = self.draft.measures();
        let identity = |finding: &&mut Finding| {
            let function = measures
                .functions
                .iter()
                .find(|it| it.name == finding.name && it.line == finding.line)?;
            Some((
                Identity::of(function, &measures),
                metric(finding)?,
                self.draft.table(function),
            ))
        };
        let functions = Vec::from_iter(findings.iter().map(identity));
        let mut outcomes = Vec::new();
        for (finding, function) in findings.iter().zip(&functions) {
            let by_hand = function
                .as_ref()
                .and_then(|it| self.shrink(finding, &it.0, it.1));
            outcomes.push(Outcome {
                by_hand,
                ..Outcome::default()
            });
        }
        let measures = self.draft.measures();
        self.draft.shrink_file(self.file_allowed);
        let lines = self.draft.measures().lines;
        for ((outcome, function), finding) in outcomes.iter_mut().zip(functions).zip(&findings) {
            outcome.left = (finding.rule == Rule::FileSize).then_some(lines);
            if let Some((identity, metric, table)) = function {
                outcome.left = identity
                    .find(&measures.functions)
                    .map(|it| plan::value(it, metric));
                outcome.table = table.filter(|_| metric == Metric::Complexity);
            }
        }
        word(
            &mut findings,
            &outcomes,
            &self.draft.steps,
            lines.saturating_sub(self.file_allowed),
        );
    }

    fn shrink(&mut self, finding: &Finding, identity: &Identity, metric: Metric) -> Option<ByHand> {
        let room = type_size::room(self.side, self.policy, &finding.path, &finding.name);
        self.draft.spare_methods = room.saturating_sub(self.draft.new_methods);
        self.draft
            .shrink_function(identity, metric, finding.growth?.allowed, self.file_allowed)
    }
}

fn is_settled(finding: &Finding, outcome: &Outcome) -> bool {
    outcome
        .left
        .zip(finding.growth)
        .is_some_and(|(left, growth)| left <= growth.allowed)
}

fn is_helped(finding: &Finding, outcome: &Outcome) -> bool {
    outcome
        .left
        .zip(finding.growth)
        .is_some_and(|(left, growth)| left < growth.after)
}

fn subject(finding: &Finding) -> String {
    match finding.name.as_str() {
        "" => "the size of the file".to_owned(),
        name => format!(
            "the {} of `{name}`",
            finding.rule.name().trim_start_matches("function-")
        ),
    }
}

/// `overflow` is by how much the commands leave the file too long.
fn word(findings: &mut [&mut Finding], outcomes: &[Outcome], steps: &[Step], overflow: u32) {
    let pairs = || findings.iter().zip(outcomes);
    let lead = pairs().position(|(finding, outcome)| is_helped(finding, outcome));
    let others = pairs()
        .skip(lead.map_or(0, |at| at + 1))
        .filter(|(finding, outcome)| is_settled(finding, outcome));
    let others = Vec::from_iter(others.map(|it| subject(it.0)));
    let lead_subject = lead.map(|at| subject(findings[at])).unwrap_or_default();
    let is_told = findings.iter().any(|it| it.rule == Rule::FileSize);
    for (at, (finding, outcome)) in findings.iter_mut().zip(outcomes).enumerate() {
        let mut sentences = Vec::from_iter(table(finding, outcome));
        if Some(at) == lead {
            finding.commands = steps.iter().map(command).collect();
            sentences.push(run(steps, !sentences.is_empty()));
            sentences.extend(result(finding, outcome));
            sentences.extend(side_effects(&others, if is_told { 0 } else { overflow }));
        } else if is_helped(finding, outcome) {
            sentences.push(format!("Run the commands given for {lead_subject}."));
            sentences.extend(result(finding, outcome));
        } else {
            sentences.extend(by_hand(outcome).filter(|_| steps.is_empty()));
        }
        if !sentences.is_empty() {
            let of_baseline = finding
                .fix
                .find(" The baseline ")
                .map_or("", |at| &finding.fix[at..]);
            finding.fix = sentences.join(" ") + of_baseline;
        }
    }
}

fn table(finding: &Finding, outcome: &Outcome) -> Option<String> {
    let (table, growth) = outcome.table.as_ref().zip(finding.growth)?;
    let (rows, first, last) = (table.rows, table.lines.start(), table.lines.end());
    (growth.after < growth.allowed + rows as u32).then(|| {
        format!("Use a table: the {rows} branches in lines {first}-{last} differ only in their data, so one look-up can replace them.")
    })
}

fn command(step: &Step) -> String {
    let words = step
        .arguments
        .iter()
        .map(|it| shlex::try_quote(it).unwrap_or_default());
    format!("sprag {}", Vec::from_iter(words).join(" "))
}

fn run(steps: &[Step], is_alternative: bool) -> String {
    let opening = if is_alternative { "Or run" } else { "Run" };
    let mut text = match steps.len() {
        1 => format!(
            "{opening} this, with a name that says what the code does in place of the `NAME`:"
        ),
        _ => format!(
            "{opening} these in order, with a name that says what the code does in place of each `NAME`:"
        ),
    };
    for step in steps {
        let _ = write!(text, " `{}` ({});", command(step), step.note);
    }
    text.trim_end_matches(';').to_owned() + "."
}

fn result(finding: &Finding, outcome: &Outcome) -> Option<String> {
    let (left, allowed) = (outcome.left?, finding.growth?.allowed);
    Some(match left <= allowed {
        true => format!("That brings it to {left}."),
        false => format!(
            "That brings it to {left}, not yet to {allowed}; `sprag check` then gives the next step."
        ),
    })
}

fn side_effects(settled: &[String], overflow: u32) -> Vec<String> {
    let also = (!settled.is_empty()).then(|| format!("It also settles {}.", settled.join(", ")));
    let debt = (overflow > 0).then(|| {
        format!("The file is then {overflow} logical lines too long, and no command can mend that.")
    });
    also.into_iter().chain(debt).collect()
}

fn by_hand(outcome: &Outcome) -> Option<String> {
    let ByHand {
        first,
        last,
        signature,
        cause,
    } = outcome.by_hand.as_ref()?;
    Some(format!(
        "Move lines {first}-{last} by hand into a new function that {signature}. No command can, since {cause}."
    ))
}
