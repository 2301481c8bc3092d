//! Rows that are listed among the arguments of a table, as Ginkgo's `Entry("title", 1, 2)` is.

use sprag_grammars::testing::{ApiRole, Op};
use sprag_syntax::suite::Term;

use crate::interpret::Interpreter;
use crate::interpret::framework::mark::{self, Mark};
use crate::interpret::framework::meaning;
use crate::model::Place;
use crate::model::value::{is_type, spine};

/// The values of each row that runs, and the focuses on any of them.
pub fn among(
    interp: &Interpreter,
    arguments: &[Term],
    place: &Place,
) -> (Vec<Vec<Term>>, Vec<Mark>) {
    let (mut rows, mut focuses) = (Vec::new(), Vec::new());
    let items = arguments.iter().flat_map(|it| match it.op {
        Op::List => &it.parts[..],
        _ => std::slice::from_ref(it),
    });
    let is_entry = |it: &Term| meaning::role(interp, it) == Some(ApiRole::Row);
    let marks_of = |it: &Term| mark::read(interp, it, place);
    for entry in items.filter_map(Term::as_call) {
        if !spine(entry.callee()).any(is_entry) {
            continue;
        }
        let mut values = Vec::from_iter(entry.arguments().iter().skip(1).cloned());
        let options = values.extract_if(.., |it| is_type(it) && !marks_of(it).is_empty());
        let options = options.chain([entry.callee().clone()]);
        let marks = Vec::from_iter(options.flat_map(|it| marks_of(&it)));
        focuses.extend(mark::find(&marks, ApiRole::Focus).cloned());
        if mark::find(&marks, ApiRole::Skip).is_none() {
            rows.push(values);
        }
    }
    (rows, focuses)
}
