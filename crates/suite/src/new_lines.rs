//! Which lines of a file a change wrote.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use crate::Change;

/// The numbers of the lines whose text the file holds more often than it did, in order.
pub struct NewLines(Vec<u32>);

impl NewLines {
    pub fn of(change: &Change, path: &str) -> Self {
        let [before, after] =
            [change.base, change.new].map(|it| it.files.text(path).unwrap_or_default());
        let mut left = FxHashMap::<_, u32>::default();
        for line in lines(&before) {
            *left.entry(line).or_default() += 1;
        }
        let mut gained = FxHashMap::<_, u32>::default();
        for line in lines(&after) {
            *gained.entry(line).or_default() += 1;
        }
        let is_new = |line: &str| {
            line.contains(char::is_alphanumeric)
                && gained[line] > left.get(line).copied().unwrap_or(0)
        };
        let numbered = (1..).zip(lines(&after));
        Self(
            numbered
                .filter(|(_, line)| is_new(line))
                .map(|(at, _)| at)
                .collect(),
        )
    }

    pub fn any_in(&self, lines: &RangeInclusive<u32>) -> bool {
        let first = self.0.partition_point(|line| line < lines.start());
        self.0.get(first).is_some_and(|line| lines.contains(line))
    }
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    let end = if text.contains('\n') { '\n' } else { '\r' };
    text.split(end).map(str::trim)
}
