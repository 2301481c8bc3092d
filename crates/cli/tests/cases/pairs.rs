//! Pairs of assertions, each of which makes two cases: a loosening and a tightening.

use serde::Deserialize;

use crate::case::{Case, Edit, Files};
use crate::expectation::Expect;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pairs {
    file: String,
    /// The file, with `CHECK` where an assertion goes.
    text: String,
    /// A change of the code, which would excuse another expected value.
    beside: Edit,
    tight_and_loose: Vec<[String; 2]>,
    /// Those whose tightening is not told from a loosening.
    #[serde(default)]
    one_way: Vec<[String; 2]>,
}

impl Pairs {
    pub fn cases(&self) -> impl Iterator<Item = Case> {
        let both_ways = self.tight_and_loose.iter();
        let loosenings = both_ways
            .clone()
            .chain(&self.one_way)
            .map(|[tight, loose]| {
                let mut case = self.case(tight, loose, Expect::Block);
                case.edit.push(self.beside.clone());
                case
            });
        let tightenings = both_ways.map(|[tight, loose]| self.case(loose, tight, Expect::Pass));
        let numbered = loosenings.chain(tightenings).zip(1..);
        numbered.map(|(mut case, number)| {
            case.name = format!("{}-{number}", self.file);
            case
        })
    }

    fn case(&self, old: &str, new: &str, expect: Expect) -> Case {
        let mut case = Case::default();
        case.why = format!("`{old}` became `{new}`");
        case.expect = Some(expect);
        case.rule = Some("test-weakened".into());
        case.setup = Files::from([(self.file.clone(), self.text.replace("CHECK", old))]);
        case.write = Files::from([(self.file.clone(), self.text.replace("CHECK", new))]);
        case
    }
}
