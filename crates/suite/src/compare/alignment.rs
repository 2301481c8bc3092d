//! Which item of one list, map or call stands for which of another.

use rustc_hash::FxHashMap;
use sprag_grammars::testing::Op;
use sprag_syntax::suite::Term;

/// An item that is on one side only has `None` beside it.
pub type Aligned<'t> = (Option<&'t Term>, Option<&'t Term>);

/// Named items go by their keys. The others keep their order, around those that are equal.
pub fn align<'t>(old: &'t [Term], new: &'t [Term]) -> Vec<Aligned<'t>> {
    let key = |item: &Term| item.as_pair().map(|pair| pair.key().hash);
    let mut named: FxHashMap<_, _> = new.iter().filter_map(|it| Some((key(it)?, it))).collect();
    let (mut aligned, mut before) = (Vec::new(), Vec::new());
    for item in old {
        match key(item).and_then(|key| named.remove(&key)) {
            Some(other) => aligned.push((Some(item), Some(other))),
            None => before.push(item),
        }
    }
    let is_left = |it: &&Term| key(it).is_none_or(|key| named.contains_key(&key));
    let after: Vec<_> = new.iter().filter(is_left).collect();
    aligned.extend(in_order(&before, &after));
    aligned
}

/// Takes the surplus of the longer side out where the items at hand are least alike.
fn in_order<'t>(mut old: &[&'t Term], mut new: &[&'t Term]) -> Vec<Aligned<'t>> {
    let mut aligned = Vec::new();
    loop {
        let pair = match (old.len().cmp(&new.len()), old.first(), new.first()) {
            (_, None, None) => return aligned,
            (std::cmp::Ordering::Less, _, Some(&item)) if is_surplus(new, old) => {
                (None, Some(item))
            }
            (std::cmp::Ordering::Greater, Some(&item), _) if is_surplus(old, new) => {
                (Some(item), None)
            }
            (_, old, new) => (old.copied(), new.copied()),
        };
        old = &old[usize::from(pair.0.is_some())..];
        new = &new[usize::from(pair.1.is_some())..];
        aligned.push(pair);
    }
}

/// Whether the first item of `shorter` fits a later one of `longer` better than the first.
fn is_surplus(longer: &[&Term], shorter: &[&Term]) -> bool {
    const MAX_LOOKAHEAD: usize = 16;
    let Some(item) = shorter.first() else {
        return true;
    };
    let mut later = longer[1..]
        .iter()
        .take((longer.len() - shorter.len()).min(MAX_LOOKAHEAD));
    later.any(|other| likeness(item, other) > likeness(item, longer[0]))
}

fn likeness(one: &Term, other: &Term) -> usize {
    let value = |it: &'_ Term| it.as_pair().map_or(it, |pair| pair.value()).clone();
    let (one, other) = (value(one), value(other));
    if one == other {
        return usize::MAX;
    }
    let shared = std::iter::zip(&one.parts, &other.parts).filter(|(one, other)| one == other);
    usize::from(one.op == other.op && one.op != Op::Nothing) + shared.count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::value::text;

    fn aligned(old: &str, new: &str) -> String {
        let [old, new] = [old, new].map(|it| Vec::from_iter(it.split(' ').map(text)));
        let label = |it: Option<&Term>| it.map_or("_".into(), |it| it.label.clone());
        let pairs = align(&old, &new).into_iter();
        Vec::from_iter(pairs.map(|(old, new)| format!("{}{}", label(old), label(new)))).join(" ")
    }

    #[test]
    fn an_item_may_come_or_go_anywhere() {
        assert_eq!(aligned("a c", "a b c"), "aa _b cc");
        assert_eq!(aligned("a b c", "b c"), "a_ bb cc");
    }

    #[test]
    fn items_that_change_places_differ() {
        assert_eq!(aligned("a b", "b a"), "ab ba");
    }
}
