//! Chooses between the plain reading of a file and the repaired one.

use super::flatten::flatten;
use super::parser::Budget;
use super::{Slot, Tree, Unmeasured, component, repair};

/// Gives `tree` the nodes of whichever reading leaves the least unparsed.
pub(super) fn fill(tree: &mut Tree) -> Result<(), Unmeasured> {
    let (language, budget) = (tree.language, Budget::default());
    let plain = plain_input(tree);
    let foreseen = repair::foreseen(language, &plain);
    tree.slots = flatten(language, foreseen.as_ref().unwrap_or(&plain), &budget)?;
    let mut least = damage(tree, &tree.slots);
    let second = match foreseen {
        _ if least == 0 => None,
        Some(_) => Some(plain),
        None => repair::after_failure(tree, &plain),
    };
    if let Some(Ok(slots)) = second.map(|input| flatten(language, &input, &budget))
        && damage(tree, &slots) < least
    {
        least = damage(tree, &slots);
        tree.slots = slots;
    }
    (tree.has_errors, tree.effort) = (least > 0, budget.used());
    Ok(())
}

pub(super) fn unrepaired(tree: &Tree) -> Result<Vec<Slot>, Unmeasured> {
    flatten(tree.language, &plain_input(tree), &Budget::default())
}

fn plain_input(tree: &Tree) -> Vec<u8> {
    let mut plain = repair::legible(&tree.text);
    if let Some(scripts) = tree.scripts() {
        component::blank_markup(&mut plain, scripts);
    }
    plain
}

fn damage(tree: &Tree, slots: &[Slot]) -> u64 {
    let errors = slots.iter().filter(|slot| slot.kind == tree.names.error());
    errors
        .map(|slot| u64::from(slot.end - slot.start) + 1)
        .sum()
}
