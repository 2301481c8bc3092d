//! The rent as a person reads it.

use std::fmt;

use sprag_report::counted;

use super::Rent;
use crate::table::{Table, dollars};

impl fmt::Display for Rent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(since) = self.since else {
            return writeln!(f, "The ledger is empty. Each run of the gate adds to it.");
        };
        let runs = counted(
            self.doors.iter().map(|door| door.runs).sum::<usize>(),
            "gate run",
        );
        let places = counted(self.work_trees, "work tree");
        writeln!(f, "{runs} in {places} since {}.\n", since.strftime("%F"))?;
        writeln!(f, "{}", self.door_table())?;
        if self.rules.is_empty() {
            writeln!(f, "No rule has blocked or been edited.")?;
        } else {
            write!(f, "{}", self.rule_table())?;
        }
        self.notes().try_for_each(|note| writeln!(f, "\n{note}"))
    }
}

impl Rent {
    fn door_table(&self) -> Table {
        Table::new(
            1,
            &self.doors,
            &[
                ("door", |d| d.door.name().to_owned()),
                ("runs", |d| d.runs.to_string()),
                ("blocked", |d| d.blocked.to_string()),
                ("waiting", |d| duration(Some(d.waiting_seconds))),
                ("median", |d| duration(d.median_seconds)),
            ],
        )
    }

    fn rule_table(&self) -> Table {
        Table::new(
            1,
            &self.rules,
            &[
                ("rule", |r| r.rule.to_string()),
                ("blocks", |r| r.blocks.to_string()),
                ("fixed", |r| r.fixed.to_string()),
                ("approved", |r| r.approved.to_string()),
                ("open", |r| r.open.to_string()),
                ("edits", |r| r.edits.to_string()),
                ("waiting", |r| duration(Some(r.waiting_seconds))),
                ("median hold", |r| duration(r.held_seconds)),
            ],
        )
    }

    fn notes(&self) -> impl Iterator<Item = String> {
        let names: Vec<_> = self.only_cost.iter().map(|rule| rule.name()).collect();
        let only_cost = format!("Only ever cost, with no catch: {}.", names.join(", "));
        let cost = self
            .loops
            .cost_usd
            .map(|cost| format!(", {}", dollars(Some(cost))));
        let loops = format!(
            "{}: {} ended clean, {}{}.",
            counted(self.loops.runs, "loop"),
            self.loops.clean,
            counted(self.loops.rounds, "round"),
            cost.unwrap_or_default()
        );
        let skipped = format!(
            "Skipped {}.",
            counted(self.unreadable_lines, "unreadable line")
        );
        let notes = [
            (!names.is_empty()).then_some(only_cost),
            (self.loops.runs > 0).then_some(loops),
            (self.unreadable_lines > 0).then_some(skipped),
        ];
        notes.into_iter().flatten()
    }
}

fn duration(seconds: Option<f64>) -> String {
    match seconds {
        None => "-".to_owned(),
        Some(s @ ..1.0) => format!("{:.0} ms", s * 1000.0),
        Some(s @ ..120.0) => format!("{s:.1} s"),
        Some(s @ ..7200.0) => format!("{:.0} min", s / 60.0),
        Some(s) => format!("{:.1} h", s / 3600.0),
    }
}
