//! A trial's report as text and as a page, from the same tables.

use std::fmt;

use askama::Template;
use sprag_report::counted;

use super::plot::Plot;
use super::report::{Report, Summary};
use super::statistics::Rate;
use crate::table::{Table, dollars};

#[derive(Template)]
#[template(path = "trial.html")]
struct Page<'r> {
    report: &'r Report,
    plot: Plot,
}

impl Report {
    /// One file, with no script and nothing to fetch.
    pub fn html(&self) -> anyhow::Result<String> {
        let plot = Plot::of(&self.groups);
        Ok(Page { report: self, plot }.render()?)
    }

    /// How much is planned and how much of it is done.
    pub fn status(&self) -> String {
        format!(
            "{} planned, of {} in all; {} finished. Spent {} of at most {}.",
            counted(self.planned_runs, "run"),
            counted(self.planned_rounds, "round"),
            self.finished_runs,
            dollars(Some(self.spent_usd)),
            dollars(Some(self.max_cost_usd)),
        )
    }

    fn group_table(&self) -> Table {
        Table::new(
            2,
            &self.groups,
            &[
                ("agent", |s| s.group.agent.clone()),
                ("arm", |s| s.group.arm.to_string()),
                ("runs", |s| s.endpoint.of.to_string()),
                ("bad rounds", |s| s.bad_rounds.to_string()),
                ("95% interval", |s| s.bad_rounds.interval()),
                ("accepted", |s| s.accepted.to_string()),
                ("weakened", |s| s.test_weakening.count.to_string()),
                ("defects", |s| s.defects_left.to_string()),
                ("asked", |s| s.asked_a_person.count.to_string()),
                ("retries", |s| s.retries.to_string()),
                ("cost/accepted", |s| dollars(s.cost_per_accepted_usd)),
            ],
        )
    }

    fn comparison_table(&self) -> Table {
        Table::new(
            2,
            &self.comparisons,
            &[
                ("A", |c| c.groups[0].to_string()),
                ("B", |c| c.groups[1].to_string()),
                ("runs of A", |c| c.endpoint[0].to_string()),
                ("runs of B", |c| c.endpoint[1].to_string()),
                ("p", |c| probability(c.p_value)),
                ("adjusted", |c| probability(c.adjusted_p_value)),
                ("conclusion", |c| c.conclusion.clone()),
            ],
        )
    }

    fn comparison_heading(&self) -> String {
        format!(
            "Compared on {}, by Fisher's exact test with Holm's adjustment",
            self.endpoint.description()
        )
    }

    fn notes(&self) -> Vec<String> {
        let note = |of: fn(&Summary) -> usize, noun, rest| {
            let total = self.groups.iter().map(of).sum();
            (total > 0).then(|| format!("{} {rest}.", counted(total, noun)))
        };
        let unfinished =
            "The trial is unfinished, so these figures may change. The same command resumes it.";
        let notes = [
            (!self.is_complete()).then(|| unfinished.to_owned()),
            note(
                |s| s.refusals,
                "attempt",
                "that the provider refused gave no result",
            ),
            note(
                |s| s.crashes,
                "call",
                "ended in an error; the work was scored as it stood",
            ),
            note(
                |s| s.timeouts,
                "call",
                "hung; the work was scored as it stood",
            ),
            note(
                |s| s.calls_without_cost,
                "call",
                "reported no cost, so the true costs are higher",
            ),
        ];
        notes.into_iter().flatten().collect()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n\n{}", self.status(), self.group_table())?;
        if !self.comparisons.is_empty() {
            write!(
                f,
                "\n{}:\n\n{}",
                self.comparison_heading(),
                self.comparison_table()
            )?;
        }
        self.notes()
            .iter()
            .try_for_each(|note| writeln!(f, "\n{note}"))
    }
}

impl Rate {
    pub(super) fn interval(&self) -> String {
        format!("{:.0}–{:.0}%", self.low * 100.0, self.high * 100.0)
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.rate {
            Some(rate) => write!(f, "{}/{} ({:.0}%)", self.count, self.of, rate * 100.0),
            None => f.write_str("-"),
        }
    }
}

fn probability(p: f64) -> String {
    if p < 0.0001 {
        "<0.0001".to_owned()
    } else {
        format!("{p:.4}")
    }
}
