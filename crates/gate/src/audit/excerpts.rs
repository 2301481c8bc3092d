//! The source of functions, with their decisions.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use sprag_syntax::measures::{Decision, Function, Outline};

use super::{Survey, SurveyedFile};
use crate::{Policy, Side};

pub struct Excerpt {
    /// Its place among the survey's files.
    pub file: usize,
    pub function: Function,
    /// Whole lines, from the function's first.
    pub source: String,
    pub decisions: Vec<Decision>,
}

/// The production functions that have a decision or are too long, nearest their limits first
/// until `most_bytes` of source are spent. They come in the order of their files and lines.
pub fn excerpts(survey: &Survey, side: &Side, policy: &Policy, most_bytes: usize) -> Vec<Excerpt> {
    let files = survey.files.iter().enumerate();
    let mut ranked: Vec<_> = files
        .flat_map(|(at, file)| loads(at, file, policy))
        .collect();
    ranked.sort_by_key(|(load, ..)| Reverse(*load));
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    let mut spent = 0;
    for (_, file, function) in ranked {
        if spent + function.span.len() <= most_bytes {
            spent += function.span.len();
            by_file.entry(file).or_default().push(function);
        }
    }
    let of_file = |(at, functions)| cut(side, at, &survey.files[at], functions);
    by_file.into_par_iter().flat_map_iter(of_file).collect()
}

/// Each function with the percentage of its limit that it uses.
fn loads<'a>(
    at: usize,
    file: &'a SurveyedFile,
    policy: &Policy,
) -> Vec<(u32, usize, &'a Function)> {
    let limits = policy.limits_for(&file.path);
    let functions = file.measures.functions.iter();
    let functions = functions.filter(|it| !file.is_test && !it.test_only);
    let telling = functions.filter(|it| it.complexity > 1 || it.lines > limits.function_lines);
    let load = |it: &Function| {
        let branching = 100 * it.complexity / limits.complexity.max(1);
        branching.max(100 * it.lines / limits.function_lines.max(1))
    };
    telling.map(|it| (load(it), at, it)).collect()
}

fn cut(side: &Side, at: usize, file: &SurveyedFile, mut functions: Vec<&Function>) -> Vec<Excerpt> {
    let Some(tree) = side.files.tree(&file.path) else {
        return Vec::new();
    };
    let outline = Outline::of(&tree);
    let text = sprag_syntax::secrets::hidden(tree.text());
    let lines: Vec<_> = text.lines().collect();
    let excerpt = |function: &Function| {
        let own = lines.iter().take(function.end_line as usize);
        let own = own.skip(function.line as usize - 1);
        Excerpt {
            file: at,
            function: function.clone(),
            source: Vec::from_iter(own.map(|line| clipped(line))).join("\n"),
            decisions: outline.decisions(function),
        }
    };
    functions.sort_by_key(|function| function.line);
    functions.into_iter().map(excerpt).collect()
}

/// A minified file has all of its functions on one line.
fn clipped(line: &str) -> &str {
    &line[..line.floor_char_boundary(240)]
}
