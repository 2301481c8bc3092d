//! The declarations that could leave a file, and which of them are best.

use sprag_syntax::Tree;
use sprag_syntax::measures::Outline as Measured;

use super::draft::{Draft, Scale, Step};
use crate::edit::reparsed;
use crate::moving::{self, Group, Outline, Transfer};
use crate::nodes::quoted;

const MOST_TRIED: usize = 60;
const MOST_NAMED: usize = 12;
const NAMES_SHOWN: usize = 4;
/// A name that other files know had better stay where it is.
const PUBLIC_COST: u32 = 40;

struct Candidate {
    name: String,
    group: Group,
}

pub(super) struct Search<'d, 's> {
    draft: &'d Draft<'s>,
    outline: Outline<'d>,
    scale: Scale,
    to: String,
}

impl<'d, 's> Search<'d, 's> {
    /// Of `tree`, which may be ahead of the draft's.
    pub fn of(draft: &'d Draft<'s>, tree: &'d Tree) -> Self {
        Self {
            draft,
            outline: Outline::of(tree),
            scale: draft.scale(tree, &Measured::of(tree)),
            to: moving::new_file(draft.side, draft.path, &draft.next_name()),
        }
    }

    fn sum(&self, group: &Group, of_lines: impl Fn(u32, u32) -> u32) -> u32 {
        self.outline
            .side(group, true)
            .map(|it| of_lines(it.node.line(), it.node.end_line()))
            .sum()
    }

    fn lines(&self, group: &Group) -> u32 {
        self.sum(group, |first, last| self.scale.logical(first, last))
    }

    fn cost(&self, group: &Group) -> u32 {
        let public = self
            .outline
            .side(group, true)
            .filter(|it| it.is_public())
            .count() as u32;
        self.sum(group, |first, last| self.scale.cost(first, last)) + PUBLIC_COST * public
    }

    /// The source once the group has left.
    fn source_without(&self, group: &Group) -> Option<String> {
        let Draft {
            side, path, users, ..
        } = self.draft;
        let transfer = Transfer {
            side,
            from: path,
            to: &self.to,
            source: &self.outline,
            target: None,
            group,
            users,
        };
        let fits = self.lines(group) + MOST_NAMED as u32
            <= self.draft.bounds.file_lines.max(2 * MOST_NAMED as u32)
            && self.lines(group) < self.draft.bounds.file_lines;
        let leaves_some = self.scale.logical(1, u32::MAX) > self.lines(group) + 1;
        (fits && leaves_some)
            .then(|| moving::write(&transfer).ok())?
            .map(|it| it.source)
    }

    /// The logical lines that can leave with the declaration `name`.
    pub fn movable(&self, name: &str) -> Option<u32> {
        let group = self.outline.completed(self.outline.named(name).ok()?);
        self.source_without(&group).map(|_| self.lines(&group))
    }

    fn candidates(&self) -> Vec<Candidate> {
        let mut names = Vec::from_iter(self.outline.items.iter().filter_map(|it| it.label()));
        names.dedup();
        let candidate = |name: String| {
            Some(Candidate {
                group: self.outline.completed(self.outline.named(&name).ok()?),
                name,
            })
        };
        names
            .into_iter()
            .filter_map(candidate)
            .filter(|it| self.lines(&it.group) > 1)
            .collect()
    }

    /// One command that takes `excess` logical lines out of the file, or as many as one can.
    pub fn best(&self, excess: u32) -> Option<(Tree, Step)> {
        let (mut candidates, mut names) = (self.candidates(), Vec::new());
        let (mut chosen, mut source) = (Group::new(), None);
        for _ in 0..MOST_TRIED {
            let missing =
                (excess + u32::from(self.leaves_a_line())).saturating_sub(self.lines(&chosen));
            let Some(at) = self
                .next(&candidates, &chosen, missing)
                .filter(|_| missing > 0 && names.len() < MOST_NAMED)
            else {
                break;
            };
            let candidate = candidates.swap_remove(at);
            let joined = self.outline.completed(&chosen | &candidate.group);
            if let Some(text) = self.source_without(&joined) {
                (chosen, source) = (joined, Some(text));
                names.push(candidate.name);
            }
        }
        Some((
            reparsed(self.outline.tree, &source?).ok()?,
            self.step(names, &chosen),
        ))
    }

    /// Rust's `mod`, an `export … from` or a `require` counts as a line where an import does not.
    fn leaves_a_line(&self) -> bool {
        matches!(
            self.outline.family(),
            crate::nodes::Family::EcmaScript | crate::nodes::Family::Rust
        )
    }

    /// Whether one of these uses one of those, or is used by it, or has a name like it.
    fn belongs(&self, these: &Group, those: &Group) -> bool {
        let outline = &self.outline;
        outline.side(these, true).any(|one| {
            outline
                .side(those, true)
                .any(|other| one.is_akin_to(other) || other.is_akin_to(one))
        })
    }

    /// The one that costs least for each line that is still missing.
    fn next(&self, candidates: &[Candidate], chosen: &Group, missing: u32) -> Option<usize> {
        let price = |it: &Candidate| {
            let more = &it.group - chosen;
            let gain = self.lines(&more).min(missing);
            // Each further name makes the new file more of a mixed bag.
            let weight = if self.belongs(&more, chosen) { 30 } else { 100 };
            (weight * (self.cost(&more) + PUBLIC_COST)).checked_div(gain)
        };
        let priced = candidates
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some((price(it)?, at)));
        priced.min().map(|it| it.1)
    }

    fn step(&self, names: Vec<String>, group: &Group) -> Step {
        let others = Vec::from_iter(
            self.outline
                .side(group, true)
                .filter_map(|it| it.label())
                .filter(|it| !names.contains(it)),
        );
        let with = match others.len() {
            0 => String::new(),
            1..=NAMES_SHOWN => format!(", with {}", quoted(&others)),
            all => format!(
                ", with {} and {} more",
                quoted(&others[..NAMES_SHOWN]),
                all - NAMES_SHOWN
            ),
        };
        let head = ["move".to_owned(), Draft::argument(self.draft.path)];
        Step {
            arguments: head
                .into_iter()
                .chain(names)
                .chain(["--to".to_owned(), Draft::argument(&self.to)])
                .collect(),
            note: format!("{} logical lines{with}", self.lines(group)),
        }
    }
}
