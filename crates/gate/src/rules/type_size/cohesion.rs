//! Finds the groups of a type's members that share no state.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use sprag_syntax::measures::types::Member;

const GROUPS_SHOWN: usize = 3;
const NAMES_SHOWN: usize = 6;
/// How many of the most connected members may be set aside to let the rest fall apart.
const MOST_HUBS: usize = 4;

pub(super) fn advice(members: &[Member]) -> String {
    let links = links(members);
    let mut degrees = vec![0; members.len()];
    links.iter().flatten().for_each(|&end| degrees[end] += 1);
    let mut hubs: Vec<_> = (0..members.len()).collect();
    hubs.sort_by_key(|&at| Reverse(degrees[at]));
    let attempts = (0..=MOST_HUBS.min(hubs.len())).map(|count| &hubs[..count]);
    let mut attempts = attempts.map(|hubs| (hubs, groups(members.len(), &links, hubs)));
    let Some((hubs, groups)) = attempts.find(|(_, groups)| groups.len() > 1) else {
        return "Gather the members that serve one job into a type of their own, and make a function of each method that needs no state.".into();
    };
    let apart = match hubs {
        [] => "These".to_owned(),
        _ => format!("Apart from {}, these", names(members, hubs)),
    };
    let shown = groups.iter().take(GROUPS_SHOWN);
    let shown: Vec<_> = shown
        .map(|group| format!("({})", names(members, group)))
        .collect();
    format!(
        "{apart} groups of members share no state: {}. Move one into a type of its own.",
        shown.join(", ")
    )
}

fn links(members: &[Member]) -> Vec<[usize; 2]> {
    let names = members.iter().map(|member| member.name.as_str());
    let positions: FxHashMap<_, _> = names.zip(0..).collect();
    let mut links = Vec::new();
    for (user, member) in members.iter().enumerate() {
        let used = member
            .uses
            .iter()
            .filter_map(|name| positions.get(name.as_str()));
        links.extend(used.map(|&used| [user, used]));
        links.extend(
            (0..members.len())
                .filter(|_| member.uses_all)
                .map(|used| [user, used]),
        );
    }
    links.sort_unstable();
    links.dedup();
    links
}

/// The connected groups of more than one member, without the hubs, largest first.
fn groups(count: usize, links: &[[usize; 2]], hubs: &[usize]) -> Vec<Vec<usize>> {
    let mut sets = petgraph::unionfind::UnionFind::new(count);
    for &[a, b] in links
        .iter()
        .filter(|link| !link.iter().any(|end| hubs.contains(end)))
    {
        sets.union(a, b);
    }
    let mut groups = vec![Vec::new(); count];
    (0..count).for_each(|at| groups[sets.find(at)].push(at));
    groups.retain(|group| group.len() > 1);
    groups.sort_by_key(|group| Reverse(group.len()));
    groups
}

/// Fields first, since they say what a group is about.
fn names(members: &[Member], group: &[usize]) -> String {
    let mut group: Vec<_> = group.iter().map(|&at| &members[at]).collect();
    group.sort_by_key(|member| member.is_method);
    let shown: Vec<_> = group
        .iter()
        .take(NAMES_SHOWN)
        .map(|it| format!("`{}`", it.name))
        .collect();
    match group.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
