//! What a function does on each path through it.

use sprag_grammars::signs::REPLACERS;
use sprag_grammars::testing::Op;
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::{If, Match, View};

use super::{answer, outcome};
use crate::special::answers::{Answer, Ground, Outcome};
use crate::special::condition::{self, Pin, Ways, any_way, both};
use crate::special::literal::{Literal, Names, Rank};

pub fn answers<'t>(body: &'t Term, names: &Names<'t>) -> Vec<Answer> {
    let mut reader = Reader {
        names,
        all: body.walk().filter_map(|it| replaced(it, names)).collect(),
    };
    reader.code(body, &any_way(), true);
    reader.all
}

/// To replace a whole sentence is to have a branch for it.
fn replaced(code: &Term, names: &Names) -> Option<Answer> {
    let call = code
        .as_call()
        .filter(|it| REPLACERS.contains(&&*it.callee().label))?;
    let text = call.arguments().iter().find_map(|it| names.literal(it));
    let text = text.filter(|it| it.rank() == Rank::Specific)?;
    Some(answer(vec![Pin::equal(text)], Outcome::Computes, code))
}

struct Reader<'r, 't> {
    names: &'r Names<'t>,
    all: Vec<Answer>,
}

impl<'t> Reader<'_, 't> {
    /// Reads `code`, which is reached in these `ways`, and says whether it always leaves. Where
    /// it `is_result`, its value is that of the function.
    fn code(&mut self, code: &'t Term, ways: &Ways, is_result: bool) -> bool {
        match code.view() {
            View::Plain(Op::Sequence | Op::Block) => self.block(&code.parts, ways, is_result),
            View::Statement(it) => self.code(it.expression(), ways, false),
            View::If(it) => self.branch(it, ways, is_result),
            View::Return(it) => {
                self.code(it.value(), ways, true);
                true
            }
            View::Throw(_) => {
                self.add(ways, Outcome::Fails, code);
                true
            }
            _ => {
                self.passing(code, ways, is_result);
                false
            }
        }
    }

    /// Reads code after which the function may go on.
    fn passing(&mut self, code: &'t Term, ways: &Ways, is_result: bool) {
        match code.view() {
            View::Match(it) => self.arms(it, ways, is_result),
            View::Let(it) => self.assigned(it.value(), ways),
            View::Assign(it) if matches!(&*it.label, "+=" | "-=") && it.value().is_data => {
                self.add(&singled_out(ways), Outcome::Adjusts, code)
            }
            View::Assign(it) => self.assigned(it.value(), ways),
            View::For(_) | View::While(_) | View::Try(_) | View::Catch(_) | View::With(_) => {
                let is_block =
                    |it: &&Term| matches!(it.op, Op::Sequence | Op::Block | Op::Catch | Op::With);
                let blocks = code.parts.iter().filter(is_block);
                blocks.for_each(|it| _ = self.code(it, ways, false));
            }
            _ => self.value(code, ways, is_result),
        }
    }

    fn block(&mut self, statements: &'t [Term], ways: &Ways, is_result: bool) -> bool {
        let mut after_guard = None;
        for (at, statement) in statements.iter().enumerate() {
            let is_last = at + 1 == statements.len();
            let here = after_guard.take().unwrap_or_else(|| ways.clone());
            if self.code(statement, &here, is_result && is_last) {
                return true;
            }
            // `if x != 5: return work(x)` leaves the next statement to 5.
            let guard = statement.as_if().filter(|it| leaves(it.then()));
            after_guard =
                guard.map(|it| both(ways, &condition::ways(it.condition(), false, self.names)));
        }
        false
    }

    fn branch(&mut self, branch: If<'t>, ways: &Ways, is_result: bool) -> bool {
        let sides = [(branch.then(), true), (branch.otherwise(), false)];
        let leaves = sides.map(|(side, holds)| {
            let own = condition::ways(branch.condition(), holds, self.names);
            side.exists() && self.code(side, &both(ways, &own), is_result)
        });
        leaves == [true; 2]
    }

    fn arms(&mut self, choice: Match<'t>, ways: &Ways, is_result: bool) {
        for arm in choice.arms() {
            let fits = match choice.subject().is(Op::Constant, "true") {
                true => condition::ways(arm.pattern(), true, self.names),
                false => condition::pattern(choice.subject(), arm.pattern()),
            };
            let guard = condition::ways(arm.condition(), true, self.names);
            self.block(
                arm.statements(),
                &both(ways, &both(&fits, &guard)),
                is_result,
            );
        }
    }

    /// A variable that is set for certain inputs may well become the result.
    fn assigned(&mut self, value: &'t Term, ways: &Ways) {
        let known = self.all.len();
        self.code(value, ways, true);
        let mut own = self.all.split_off(known);
        own.retain(|it| !it.pins.is_empty());
        for step in own
            .iter_mut()
            .filter(|it| it.ground == Ground::Input && it.outcome.is_computed())
        {
            step.ground = Ground::Step;
        }
        self.all.extend(own);
    }

    fn value(&mut self, code: &'t Term, ways: &Ways, is_result: bool) {
        if !is_result {
            return self.add(&singled_out(ways), Outcome::Computes, code);
        }
        let truths = [true, false].map(|it| (it, condition::ways(code, it, self.names)));
        let ground = match condition::works_beside_its_pins(code, self.names) {
            true => Ground::Clause,
            false => Ground::Comparison,
        };
        for (holds, own) in truths {
            let truth = Outcome::Gives(Literal::one(&holds.to_string()));
            let each = singled_out(&own).into_iter();
            self.all.extend(each.map(|pins| Answer {
                ground,
                ..answer(pins, truth.clone(), code)
            }));
        }
        self.add(ways, outcome(code, self.names), code);
    }

    fn add(&mut self, ways: &Ways, outcome: Outcome, code: &Term) {
        let each = ways.iter().cloned();
        self.all
            .extend(each.map(|pins| answer(pins, outcome.clone(), code)));
    }
}

fn singled_out(ways: &Ways) -> Ways {
    ways.iter().filter(|it| !it.is_empty()).cloned().collect()
}

fn leaves(code: &Term) -> bool {
    match code.op {
        Op::Sequence | Op::Block | Op::Statement => code.parts.last().is_some_and(leaves),
        op => matches!(op, Op::Return | Op::Throw),
    }
}
