//! Compares path patterns by every path that they could match, whether it exists or not.

use globset::Glob;
use sprag_tooling::automaton::{Outlook, shortest_text};

use super::Globs;

const ANY_PATH: &str = r"(?-u)^[^/]+(?:/[^/]+)*$";

/// A path that matches every one of `all` and none of `none`. Where the patterns are too
/// intricate to tell, one of them stands in for the path.
pub(crate) fn witness(all: &[&Globs], none: &[&Globs]) -> Option<String> {
    let none: Vec<&Glob> = none.iter().flat_map(|list| &list.globs).collect();
    let mut choices: Vec<Vec<&Glob>> = vec![Vec::new()];
    for list in all {
        let open = list.globs.iter().filter(|glob| !none.contains(glob));
        let extended = |glob| {
            choices
                .iter()
                .map(move |chosen| [chosen, &[glob][..]].concat())
        };
        choices = open.flat_map(extended).collect();
    }
    // A folder's contents come after its bare name, and make the better example.
    choices.iter().rev().find_map(|chosen| {
        let untold = || chosen.first().map_or("**", |glob| glob.glob()).to_owned();
        shortest_path(chosen, &none).unwrap_or_else(|| Some(untold()))
    })
}

impl Globs {
    /// Whether this matches every path that `other` can.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        witness(&[other], &[self]).is_none()
    }
}

fn shortest_path(wanted: &[&Glob], unwanted: &[&Glob]) -> Option<Option<String>> {
    let globs = wanted.iter().chain(unwanted).map(|glob| glob.regex());
    let patterns = [ANY_PATH]
        .into_iter()
        .chain(globs)
        .map(|it| format!("(?s){it}"));
    let first_unwanted = wanted.len() + 1;
    // What ends in `/**` goes on matching, so nothing below is worth a look.
    let for_good = |id: &usize| unwanted[id - first_unwanted].glob().ends_with("/**");
    shortest_text(&Vec::from_iter(patterns), |matched| {
        let (good, bad): (Vec<_>, Vec<_>) = matched.iter().partition(|&&id| id < first_unwanted);
        if bad.iter().any(for_good) {
            Outlook::Hopeless
        } else if bad.is_empty() && good.len() == first_unwanted {
            Outlook::Found
        } else {
            Outlook::Open
        }
    })
}
