//! The source that shows a loss at a glance.

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::{Builtin, Op};
use sprag_syntax::suite::Term;

use crate::impact::words;
use crate::model::claim::Claim;
use crate::model::source::shorten;
use crate::model::{Check, Place, Test};

/// In characters. A longer check is easier to know as it is written than with its values filled in.
const MAX_RESOLVED: usize = 80;
/// How many characters are kept before the first that differs.
const CONTEXT: usize = 40;
const MAX_ROW_VALUES: usize = 4;

/// What a finding shows of a loss. Any part may be empty.
#[derive(Default)]
pub struct Quotes {
    pub before: String,
    pub after: String,
    /// Where the check reads as it did: the part of the test that does not, before and after.
    pub detail: [String; 2],
}

/// A check in its test.
#[derive(Clone)]
pub struct Located {
    check: Check,
    test: Place,
}

impl Located {
    pub fn new(test: &Test, check: &Check) -> Self {
        Self {
            check: check.clone(),
            test: test.place.clone(),
        }
    }

    pub fn is_written_as(&self, other: &Self) -> bool {
        self.check.written == other.check.written
    }

    fn written(&self) -> String {
        let lines = lines_of(&self.check.place);
        Vec::from_iter(lines.flat_map(str::split_whitespace)).join(" ")
    }

    /// With the values of its row, where the source does not show them.
    pub fn alone(&self) -> String {
        let (written, claim) = (self.written(), &self.check.claim);
        if !self.check.is_indirect && !written.is_empty() {
            return shorten(&written);
        }
        resolved(claim).unwrap_or_else(|| shorten(&written))
    }

    /// The values that tell this row of a table from the others.
    pub fn row(&self) -> String {
        let (written, claim) = (self.written(), &self.check.claim);
        if !self.check.is_indirect || resolved(claim).is_some() {
            return String::new();
        }
        let own = &self.test.source.text;
        let parts = || words::parts([&claim.expected, &claim.subject]);
        let keys = Vec::from_iter(parts().filter_map(Term::as_pair).map(|it| it.key()));
        let values =
            parts().filter(|it| matches!(it.op, Op::Text | Op::Number) && !keys.contains(it));
        let values = values.filter(|it| {
            !written.contains(&*it.label) && own.contains(&*it.label) && !it.label.is_empty()
        });
        shorten(&Vec::from_iter(values.take(MAX_ROW_VALUES).map(Term::to_string)).join(", "))
    }
}

/// The line of one test that has `piece` and that the other lacks, or else `piece` itself. A bare
/// name or constant says too little, and may be spelled otherwise, so any such line is better.
pub fn line_with(piece: &Term, tests: [&Place; 2]) -> String {
    let has_piece = |line: &str| {
        line.contains(&*piece.label) || piece.label.contains('\n') && piece.label.contains(line)
    };
    let file = |it: &Place| Place {
        lines: 1..=u32::MAX,
        ..it.clone()
    };
    // Elsewhere in the file, a short piece would be found by chance.
    let elsewhere = || own_line(tests.map(file), has_piece).filter(|_| piece.label.len() > 3);
    let is_bare = !matches!(piece.op, Op::Text | Op::Regex | Op::Number);
    let any = || {
        own_line(tests.map(extent), |line| {
            is_bare && line.contains(['=', '('])
        })
    };
    let line = own_line(tests.map(extent), has_piece).or_else(elsewhere);
    line.or_else(any).unwrap_or_else(|| spelled(piece))
}

/// The first line of code that `fits`, and that one place has more often than the other.
fn own_line([own, other]: [Place; 2], fits: impl Fn(&str) -> bool) -> Option<String> {
    let mut others = FxHashMap::<_, isize>::default();
    for line in lines_of(&other) {
        *others.entry(line.trim()).or_default() += 1;
    }
    let line = lines_of(&own).map(str::trim).find(|&line| {
        let left = others.entry(line).or_default();
        *left -= 1;
        *left < 0 && !line.is_empty() && fits(line) && !is_comment(line)
    });
    line.map(str::to_owned)
}

/// The terms of its file that hold the first line of `place`, from the outermost in.
pub fn terms_around(place: &Place) -> Vec<&Term> {
    let line = *place.lines.start();
    std::iter::successors(Some(&place.source.code), |code| {
        code.parts.iter().find(|it| holds_line(it, line))
    })
    .collect()
}

/// Some terms stand for no lines of their own.
fn holds_line(code: &Term, line: u32) -> bool {
    code.lines().contains(&line)
        || *code.lines().end() == 0 && code.parts.iter().any(|it| holds_line(it, line))
}

/// The whole of the test that starts at `place`.
pub fn extent(place: &Place) -> Place {
    let starts_here = |it: &&Term| {
        matches!(it.op, Op::Function | Op::Call) && it.lines().start() == place.lines.start()
    };
    let whole = terms_around(place).into_iter().find(starts_here);
    Place {
        lines: whole.map_or_else(|| place.lines.clone(), |it| it.lines()),
        ..place.clone()
    }
}

fn is_comment(line: &str) -> bool {
    ["//", "# ", "\"\"\""].iter().any(|it| line.starts_with(it))
}

fn lines_of(place: &Place) -> impl Iterator<Item = &str> {
    let numbered = (1..=*place.lines.end()).zip(place.source.text.lines());
    numbered
        .filter(|(line, _)| place.lines.contains(line))
        .map(|(_, text)| text)
}

/// A check before and after, whose terms differ in `parts`.
pub fn side_by_side(old: &Located, new: &Located, parts: &[Term; 2]) -> Quotes {
    let (before, after) = (old.written(), new.written());
    let claims = [old, new].map(|it| &it.check.claim);
    let pair = match claims.map(resolved) {
        _ if before != after && !old.check.is_indirect => Some([before.clone(), after]),
        [Some(before), Some(after)] if before != after => Some([before, after]),
        _ => (before != after).then(|| [before.clone(), after]),
    };
    // A rename in the assertion must not hide an input that changed elsewhere.
    let shows_values =
        |texts: &[String; 2]| claims[0].expected != claims[1].expected || shows_any(texts, parts);
    if let Some([before, after]) = pair
        .filter(shows_values)
        .map(|[before, after]| excerpts(&before, &after))
    {
        return Quotes {
            before,
            after,
            ..Quotes::default()
        };
    }
    let tries = [
        [&parts[0], &parts[1]],
        claims.map(|it| &it.expected),
        claims.map(|it| &it.subject),
    ];
    let mut pieces = tries
        .into_iter()
        .map(|[old, new]| differing_pieces(old, new));
    let [left, entered] = pieces
        .find(|it| it.iter().any(Option::is_some))
        .unwrap_or_default();
    let left = left
        .map(|it| line_with(it, [&old.test, &new.test]))
        .unwrap_or_default();
    let entered = entered
        .map(|it| line_with(it, [&new.test, &old.test]))
        .unwrap_or_default();
    Quotes {
        before: shorten(&before),
        after: shorten(&before),
        detail: excerpts(&left, &entered),
    }
}

/// Whether one of the `texts` has the value in which its side of `parts` differs, if that is one.
fn shows_any(texts: &[String; 2], [old, new]: &[Term; 2]) -> bool {
    let is_value = |it: &&Term| {
        it.op == Op::Number || it.op == Op::Text && !it.label.contains(char::is_control)
    };
    let mut sides = differing_pieces(old, new).into_iter().zip(texts);
    sides.any(|(piece, text)| {
        piece
            .filter(is_value)
            .is_none_or(|it| text.contains(&*it.label))
    })
}

/// Two texts, each cut so that the place where they first differ shows.
pub fn excerpts(before: &str, after: &str) -> [String; 2] {
    let same = before
        .chars()
        .zip(after.chars())
        .take_while(|(one, other)| one == other)
        .count();
    let skipped = if same > 2 * CONTEXT {
        same - CONTEXT
    } else {
        0
    };
    [before, after].map(|text| {
        let rest: String = text.chars().skip(skipped).collect();
        shorten(&if skipped > 0 {
            format!("…{rest}")
        } else {
            rest
        })
    })
}

/// The first name or value that each of two terms has and the other lacks.
pub fn differing(old: &Term, new: &Term) -> [Option<String>; 2] {
    differing_pieces(old, new).map(|piece| piece.map(|it| shorten(&spelled(it))))
}

fn differing_pieces<'t>(old: &'t Term, new: &'t Term) -> [Option<&'t Term>; 2] {
    let pieces = |term: &'t Term| {
        let is_written = |it: &&Term| {
            matches!(
                it.op,
                Op::Text
                    | Op::Number
                    | Op::Regex
                    | Op::Constant
                    | Op::Symbol
                    | Op::Member
                    | Op::Map
            )
        };
        words::parts([term])
            .filter(is_written)
            .filter(|it| !it.label.is_empty())
    };
    [(old, new), (new, old)].map(|(own, other)| {
        let others: FxHashSet<_> = pieces(other).map(|it| &it.label).collect();
        pieces(own).find(|it| !others.contains(&it.label))
    })
}

fn spelled(piece: &Term) -> String {
    match piece.op {
        Op::Text | Op::Regex => piece.to_string(),
        _ => piece.label.to_string(),
    }
}

/// The claim with its values filled in, if that is short and reads like source.
fn resolved(claim: &Claim) -> Option<String> {
    let is_plain = |it: &Term| match it.op {
        Op::Member => !it
            .label
            .starts_with(|c: char| c.is_ascii_digit() || c == '-'),
        Op::Builtin => matches!(
            it.builtin(),
            Some(Builtin::Len | Builtin::Ok | Builtin::Err)
        ),
        Op::Symbol | Op::Call | Op::Await => true,
        _ => it.is_data && it.op != Op::Any,
    };
    if !words::parts([&claim.subject, &claim.expected]).all(is_plain) {
        return None;
    }
    let text = claim.to_string();
    let names_something = words::parts([&claim.subject]).any(|it| it.op == Op::Symbol);
    (text.len() <= MAX_RESOLVED && names_something).then_some(text)
}

/// Whether `check` is written in `test` itself, and not in a helper.
pub fn is_in_own_test(test: &Test, check: &Check) -> bool {
    holds(test, &check.place)
}

pub fn holds(test: &Test, Place { source, lines }: &Place) -> bool {
    source.path == test.place.source.path && extent(&test.place).lines.contains(lines.start())
}
