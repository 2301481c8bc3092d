//! Runs the rules on a change.

use crate::rules::Method;
use crate::{Change, Rule, Verdict};

pub fn judge(change: &Change) -> Verdict {
    let mut findings = crate::checks::compare(change);
    for rule in Rule::ALL {
        if let Method::Compare(compare) = rule.definition().method {
            findings.extend(compare(change));
        }
    }
    Verdict { findings }
}
