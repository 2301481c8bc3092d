//! Values that are written out, in one form for production code and for tests, and how telling
//! each is.

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::signs::{BOUNDARIES, CONSTRUCTORS, SENTINELS};
use sprag_grammars::testing::{Op, Operator};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::View;

use crate::model::value::{arithmetic, spine};

/// How many names a constant may be reached through.
const MAX_ALIASES: u32 = 4;
/// Stands before the name of a variant, which is one of a few by its type.
const VARIANT: &str = "::";
const LONGEST_WORD: usize = 24;
const SHORTEST_DIGEST: usize = 6;

/// The texts, numbers and constants in a value, in order. What holds them is left out, so
/// `Ok(vec![1, 2])` and `(1, 2)` are the same.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Literal(pub Vec<Box<str>>);

/// From what any code may name to what only one example would.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Eq, Ord)]
pub enum Rank {
    /// An end of its domain: empty, absent, true, 0, 1, "none".
    Edge,
    /// It could be a member of an enumeration.
    Word,
    Number,
    /// A sentence, or several values.
    Specific,
}

impl Literal {
    pub fn one(atom: &str) -> Self {
        Self(vec![atom.into()])
    }

    /// Whatever is written out in a value that a test worked out.
    pub fn within(value: &Term) -> Self {
        let mut reader = Reader::new(None);
        reader.read(value);
        reader.finish()
    }

    pub fn rank(&self) -> Rank {
        match &self.0[..] {
            [] => Rank::Edge,
            [atom] => rank(atom),
            all if all.iter().all(|it| is_blank(it)) => Rank::Edge,
            _ => Rank::Specific,
        }
    }

    pub fn number(&self) -> Option<f64> {
        match &self.0[..] {
            [atom] => number(atom),
            _ => None,
        }
    }

    /// A text with digits that starts with no letter and is no path or option, as "12m30s" or "#fa0".
    pub fn is_sample(&self) -> bool {
        let is_one = |text: &str| {
            !text.starts_with(|it: char| it.is_alphabetic() || "/._%".contains(it))
                && !text.starts_with("--")
                && text.len() > 3
                && text.contains(|it: char| it.is_ascii_digit())
                && text.contains(char::is_alphabetic)
        };
        matches!(&self.0[..], [atom] if is_one(atom))
    }

    /// A fraction of three digits or more, as no setting is.
    pub fn is_unround(&self) -> bool {
        self.number()
            .is_some_and(|it| it.fract() != 0.0 && digits(it) > 2)
    }

    /// A long number or a run of hexadecimal digits, as a digest or a checksum is.
    pub fn is_digest(&self) -> bool {
        let is_hexadecimal =
            |it: &str| it.len() >= SHORTEST_DIGEST && it.bytes().all(|it| it.is_ascii_hexdigit());
        self.number()
            .is_some_and(|it| digits(it) >= SHORTEST_DIGEST)
            || matches!(&self.0[..], [atom] if is_hexadecimal(atom))
    }

    /// Reads each text that is a value as a program prints it, such as `"[1, 'a']"`, as that value.
    /// As in any value, the keys of a map are left out.
    pub fn unprinted(self) -> Self {
        fn atoms(text: &str) -> Vec<Box<str>> {
            if !text.starts_with(['[', '(', '{', '\'']) && !matches!(text, "True" | "False") {
                return vec![text.into()];
            }
            let parts = text.split(['[', ']', '(', ')', '{', '}', ',']);
            let parts = parts.map(|it| without_key(it).trim());
            let atom = |part: &str| match part {
                "True" | "False" => part.to_lowercase().into(),
                _ => part.trim_matches(['\'', '"']).into(),
            };
            parts.filter(|it| !it.is_empty()).map(atom).collect()
        }
        Self(self.0.iter().flat_map(|it| atoms(it)).collect())
    }

    /// A number at which something wraps round or ends, such as 12 or 255.
    pub fn is_boundary(&self) -> bool {
        self.number().is_some_and(|it| BOUNDARIES.contains(&it))
    }

    /// In lower case, so that `[1, 2]` and `"1,2"` are the same.
    pub fn words(&self) -> Vec<String> {
        let of_atom = |atom: &str| {
            let words = atom.split(|c: char| !c.is_alphanumeric() && !"-.".contains(c));
            let words = words.filter(|word| word.contains(char::is_alphanumeric));
            let words: Vec<_> = words.map(str::to_lowercase).collect();
            Some(words)
                .filter(|it| !it.is_empty())
                .unwrap_or(vec![atom.to_owned()])
        };
        self.0.iter().flat_map(|atom| of_atom(atom)).collect()
    }

    pub fn holds(&self, part: &Self) -> bool {
        part.0.iter().all(|atom| self.0.contains(atom))
    }

    /// Whether it is a text that was plainly made from `input`.
    pub fn echoes(&self, input: &Self) -> bool {
        let sorted = |text: &str| {
            let mut letters: Vec<_> = text.chars().collect();
            letters.sort_unstable();
            letters
        };
        let own = self.words().join(" ");
        let mut words = input.words().into_iter().filter(|it| it.len() > 2);
        words.any(|it| rank(&it) > Rank::Edge && (own.contains(&it) || sorted(&own) == sorted(&it)))
    }
}

fn without_key(entry: &str) -> &str {
    let halves = entry.split_once("\":").or(entry.split_once("':"));
    halves.map_or(entry, |(_, value)| value)
}

/// How many significant digits it has.
pub fn digits(number: f64) -> usize {
    let written = number.to_string().replace(['.', '-'], "");
    written.trim_matches('0').len()
}

fn number(atom: &str) -> Option<f64> {
    atom.parse().ok().filter(|it: &f64| it.is_finite())
}

fn rank(atom: &str) -> Rank {
    let atom = atom.trim();
    match number(atom) {
        Some(-1.0 | 0.0 | 1.0 | 2.0) => Rank::Edge,
        Some(_) => Rank::Number,
        None if is_sentinel(atom) => Rank::Edge,
        None if atom.len() > LONGEST_WORD || atom.contains([' ', '@', ',']) => Rank::Specific,
        None => Rank::Word,
    }
}

fn is_blank(atom: &str) -> bool {
    matches!(atom, "0" | "" | "false" | "true" | "null") || atom.starts_with(VARIANT)
}

fn is_sentinel(text: &str) -> bool {
    is_blank(text)
        || text.len() <= 2 && !text.contains(char::is_alphanumeric)
        || SENTINELS.split(' ').any(|it| it.eq_ignore_ascii_case(text))
}

/// What the names in a piece of production code stand for.
#[derive(Clone, Default)]
pub struct Names<'t> {
    /// The names that are given a value just once.
    pub constants: FxHashMap<&'t str, &'t Term>,
    /// The parameters and variables.
    pub variables: FxHashSet<&'t str>,
}

impl<'t> Names<'t> {
    /// `None` if `code` depends on anything but what is written in it.
    pub fn literal(&self, code: &Term) -> Option<Literal> {
        let mut reader = Reader::new(Some(self));
        reader.read(code);
        (reader.is_pure && code.exists()).then(|| reader.finish())
    }

    /// The value of `code` if it names a constant, or else `code`.
    pub fn resolved(&self, code: &'t Term) -> &'t Term {
        self.constant(code).unwrap_or(code)
    }

    /// `LIMIT`, `self.LIMIT` and `settings.LIMIT` name a constant, and `order.limit` does not.
    fn constant(&self, code: &Term) -> Option<&'t Term> {
        let is_shared = code
            .label
            .trim_start_matches('_')
            .starts_with(char::is_uppercase);
        let is_name = code.op == Op::Name || code.op == Op::Member && is_shared;
        self.constants
            .get(&*code.label)
            .copied()
            .filter(|_| is_name)
    }
}

/// Whether a call of it only makes a value, as `Ok(…)`, `vec![…]` and `date(…)` do.
fn constructs(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
        || name == "vec!"
        || CONSTRUCTORS.split(' ').any(|it| it == name)
}

/// The value of a sum or the like of plain numbers.
fn worked_out(code: &Term) -> Option<f64> {
    let Some(sum) = code.as_binary() else {
        return code.number();
    };
    let (left, right) = (worked_out(sum.left())?, worked_out(sum.right())?);
    match &*code.label {
        "<<" => Some(left * right.exp2()),
        _ => arithmetic(code.operator()?, left, right),
    }
}

struct Reader<'n> {
    names: Option<&'n Names<'n>>,
    atoms: Vec<Box<str>>,
    is_pure: bool,
    aliases: u32,
    /// Terms share parts, so a small one can spell out a huge value.
    steps: u32,
}

const MAX_STEPS: u32 = 2_000;

impl<'n> Reader<'n> {
    fn new(names: Option<&'n Names<'n>>) -> Self {
        Self {
            names,
            atoms: Vec::new(),
            is_pure: true,
            aliases: 0,
            steps: 0,
        }
    }

    /// The `nil` beside a result in Go says nothing.
    fn finish(mut self) -> Literal {
        if self.atoms.iter().any(|it| &**it != "null") {
            self.atoms.retain(|it| &**it != "null");
        }
        Literal(self.atoms)
    }

    fn read(&mut self, code: &Term) {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            self.is_pure = false;
            return;
        }
        match code.view() {
            View::Plain(Op::Text | Op::Number | Op::Constant | Op::Regex) => self.add(&code.label),
            View::Plain(Op::Name) | View::Member(_) | View::Symbol(_) => self.name(code),
            View::Pair(pair) => self.read(pair.value()),
            View::Record(record) => self.all(record.items()),
            View::Call(call) => self.call(call.callee(), call.arguments()),
            View::Unary(unary) => self.unary(code, unary.operand()),
            View::Plain(Op::Any) => self.all(code.parts.get(..1).unwrap_or_default()),
            View::Plain(Op::List | Op::Map | Op::Template) | View::Operation(_) => {
                self.all(&code.parts)
            }
            View::Plain(Op::Nothing) => {}
            _ => self.sum(code),
        }
    }

    fn sum(&mut self, code: &Term) {
        match worked_out(code) {
            Some(number) => self.add(&number.to_string()),
            None => self.is_pure = false,
        }
    }

    fn add(&mut self, atom: &str) {
        let is_absent = matches!(atom, "None" | "undefined");
        self.atoms
            .push(if is_absent { "null" } else { atom }.into());
    }

    fn all(&mut self, parts: &[Term]) {
        parts.iter().for_each(|part| self.read(part));
    }

    fn unary(&mut self, code: &Term, operand: &Term) {
        match operand
            .number()
            .filter(|_| code.operator() == Some(Operator::Minus))
        {
            Some(value) => self.add(&(-value).to_string()),
            None => self.read(operand),
        }
    }

    /// A constant gives its value, and a variant of an enumeration its name.
    fn name(&mut self, code: &Term) {
        let value = self.names.and_then(|it| it.constant(code));
        if let Some(value) = value.filter(|_| self.aliases < MAX_ALIASES) {
            self.aliases += 1;
            self.read(value);
            self.aliases -= 1;
        } else if code.label.starts_with(char::is_uppercase) && !self.is_variable(code) {
            let is_absent = &*code.label == "None";
            self.add(&[if is_absent { "" } else { VARIANT }, &code.label].concat());
        } else {
            self.is_pure = false;
        }
    }

    fn is_variable(&self, code: &Term) -> bool {
        let root = spine(code).last();
        let root = root.filter(|it| it.op == Op::Name).zip(self.names);
        root.is_some_and(|(root, names)| names.variables.contains(&*root.label))
    }

    /// As in `Decimal("1.5")`, `"text".to_owned()` and a call of a function that gives a constant.
    fn call(&mut self, callee: &Term, arguments: &[Term]) {
        let receiver = callee.as_member().map_or(Term::nothing(), |it| it.owner());
        let is_constant = |it: &Names| it.constant(receiver).is_some();
        if arguments.is_empty() && self.names.is_some_and(|it| it.constant(callee).is_some()) {
            self.name(callee);
        } else if !matches!(
            receiver.op,
            Op::Name | Op::Namespace | Op::Member | Op::Symbol
        ) || self.names.is_some_and(is_constant)
        {
            self.read(receiver);
        } else if self.is_variable(callee) || !constructs(&callee.label) {
            self.is_pure = false;
        }
        self.all(arguments);
    }
}
