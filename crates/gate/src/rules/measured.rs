//! What the rules on complexity and size share.

use std::sync::Arc;

use rayon::prelude::*;
use sprag_syntax::Measures;
use sprag_syntax::measures::Function;

use crate::policy::Limits;
use crate::ratchet::{Item, Place};
use crate::{Growth, Policy, Side};

/// The items that `of_file` finds in each of the `paths` that exists, in their order.
pub(super) fn items(
    side: &Side,
    policy: &Policy,
    paths: &[Arc<str>],
    of_file: impl Fn(&Arc<str>, &Measures, Limits) -> Vec<Item> + Sync,
) -> Vec<Item> {
    let of_path = |path: &Arc<str>| {
        let measures = side.files.measures(path)?;
        Some(of_file(path, &measures, policy.limits_for(path)))
    };
    // Waking the thread pool costs more than one file does.
    match paths {
        [path] => of_path(path).unwrap_or_default(),
        _ => paths
            .par_iter()
            .filter_map(of_path)
            .flatten_iter()
            .collect(),
    }
}

pub(super) fn item(place: Place, line: u32, value: u32, limit: u32) -> Item {
    Item {
        place,
        target: None,
        kind: String::new(),
        line,
        value,
        limit,
    }
}

/// An item for each production function that has a `value`.
pub(super) fn function_items(
    path: &Arc<str>,
    measures: &Measures,
    limit: u32,
    value: fn(&Function) -> Option<u32>,
) -> Vec<Item> {
    let of_function = |function: &Function| {
        let place = Place {
            path: path.clone(),
            name: function.name.clone(),
            span: Some(function.span.clone()),
        };
        Some(item(place, function.line, value(function)?, limit))
    };
    let production = measures.functions.iter().filter(|it| !it.test_only);
    production.filter_map(of_function).collect()
}

/// "`parse`: complexity 9 → 12 (limit 10)", for a whole file if `name` is empty.
pub(super) fn message(name: &str, measure: &str, growth: Growth) -> String {
    let Growth {
        after,
        limit,
        allowed,
        ..
    } = growth;
    let subject = match name {
        "" => "The file".to_owned(),
        _ => format!("`{name}`"),
    };
    let change = match growth.before.filter(|&before| before != after) {
        Some(before) => format!("went from {before} to {after} in {measure}"),
        None => format!("is at {after} in {measure}"),
    };
    match allowed > limit {
        true => format!(
            "{subject} {change}; the limit is {limit}, and as old debt it may stay at {allowed}."
        ),
        false => format!("{subject} {change}; the limit is {limit}."),
    }
}
