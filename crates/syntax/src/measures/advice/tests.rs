//! Carries out the advice on the text, and measures what comes of it.

use std::path::Path;

use super::{Advice, Extraction, Metric};
use crate::measures::{Function, Outline};
use crate::{Language, Measures, Tree};

fn complexity_of(language: Language, source: &str, pick: impl Fn(&Function) -> bool) -> u32 {
    let tree = Tree::parse(language, source.as_bytes());
    assert!(!tree.has_errors(), "{source}");
    let functions = Measures::of(&tree).functions;
    functions.into_iter().find(pick).expect(source).complexity
}

/// The call that takes the place of the code, and the new function.
fn rewritten(language: Language, text: &str, step: &Extraction) -> (String, String) {
    let (start, end) = (step.span.start as usize, step.span.end as usize);
    let (code, checks) = (&text[start..end], step.checks as usize);
    let line = &text[text[..start].rfind('\n').map_or(0, |at| at + 1)..start];
    let indent = &line[..line.len() - line.trim_start().len()];
    let call = match language {
        _ if step.is_expression => "part()".to_owned(),
        Language::Python => format!(
            "part(){}",
            format!("\n{indent}if left: return").repeat(checks)
        ),
        Language::Go => format!("part()\n{}", "if left { return }\n".repeat(checks)),
        Language::Rust => format!("part();{}", "if left { return; }".repeat(checks)),
        _ => format!("{{ part();{} }}", "if (left) return;".repeat(checks)),
    };
    let function = match (language, step.is_expression) {
        (Language::Python, true) => format!("def part():\n return ({code})"),
        (Language::Python, false) => format!("def part():\n{indent}{code}"),
        (Language::Go, true) => format!("func part() {{ return {code} }}\n"),
        (Language::Go, false) => format!("func part() {{\n{code}\n}}\n"),
        (Language::Rust, _) => format!("fn part() {{ {code} }}"),
        (_, true) => format!("async function* part() {{ return ({code}) }}"),
        (_, false) => format!("async function* part() {{ {code} }}"),
    };
    (call, function)
}

fn carry_out(tree: &Tree, function: &Function, limit: u32) -> Advice {
    let advice = Outline::of(tree).advice(function, Metric::Complexity, limit, limit);
    let (language, mut text) = (tree.language(), tree.text().to_owned());
    for step in advice.extractions.iter().rev() {
        let (call, part) = rewritten(language, tree.text(), step);
        let value = complexity_of(language, &part, |it| it.name == "part");
        assert_eq!(value, step.value, "{part}");
        assert!(value <= limit);
        text.replace_range(step.span.start as usize..step.span.end as usize, &call);
    }
    let same = |it: &Function| it.span.start == function.span.start && it.name == function.name;
    let left = complexity_of(language, &text, same);
    assert_eq!(left, advice.left, "{} {advice:?}", function.name);
    advice
}

/// Each step as its first line, last line and checks; then what is left.
fn steps(language: Language, source: &str, limit: u32) -> (Vec<[u32; 3]>, u32) {
    let tree = Tree::parse(language, source.as_bytes());
    let advice = carry_out(&tree, &Measures::of(&tree).functions[0], limit);
    let step = |it: &Extraction| [*it.lines.start(), *it.lines.end(), it.checks];
    (advice.extractions.iter().map(step).collect(), advice.left)
}

#[test]
fn a_loop_leaves_with_its_own_break() {
    let source = "def f(rows):
    if not rows:
        return
    for row in rows:
        if row:
            break
    if rows[0]:
        return 1
    done()";
    assert_eq!(steps(Language::Python, source, 3), (vec![[4, 6, 0]], 3));
}

#[test]
fn early_returns_cost_the_caller_a_check_unless_they_end_the_function() {
    let source = "function f(n) {
  if (n == 1) return 1;
  if (n == 2) return 2;
  if (n == 3) return 3;
  if (n == 4) return 4;
  if (n == 5) return 5;
  if (n == 6) return 6;
  return 0;
}";
    assert_eq!(steps(Language::TypeScript, source, 4), (vec![[5, 8, 0]], 4));
    let source = source.replace("return 0", "super.f()");
    assert_eq!(
        steps(Language::TypeScript, &source, 5),
        (vec![[2, 5, 1]], 4)
    );
}

#[test]
fn a_continue_is_free_at_the_end_of_its_loop() {
    let source = "func f() {
	for {
		if a { continue }
		if b { continue }
		work()
	}
}";
    assert_eq!(steps(Language::Go, source, 3), (vec![[3, 5, 0]], 2));
}

#[test]
fn a_match_is_made_flat() {
    let source = "fn f(n: u8) {
    match n {
        0 => a(),
        1 => { b(); c(); }
        2 => if x { d() },
        3 => e(),
        4 => g(),
        _ => h(),
    }
}";
    let expected = (vec![[4, 4, 0], [5, 5, 0]], 2);
    assert_eq!(steps(Language::Rust, source, 3), expected);
}

/// Adds the offenders under `path`, and those that the advice brings within the limit.
fn survey(path: &Path, counts: &mut (u32, u32)) {
    for entry in path.read_dir().into_iter().flatten() {
        survey(&entry.unwrap().path(), counts);
    }
    let language = path.to_str().and_then(Language::of_path);
    let Some((language, bytes)) = language.zip(std::fs::read(path).ok()) else {
        return;
    };
    let tree = Tree::parse(language, &bytes);
    let functions = Measures::of(&tree).functions;
    let over = |it: &&Function| it.complexity > 10 && !it.top_level && !tree.has_errors();
    for function in functions.iter().filter(over) {
        counts.0 += 1;
        counts.1 += u32::from(carry_out(&tree, function, 10).left <= 10);
    }
}

#[test]
#[ignore = "needs a folder of real code in SPRAG_CORPUS"]
fn predictions_hold_on_real_code() {
    let mut counts = (0, 0);
    survey(
        Path::new(&std::env::var("SPRAG_CORPUS").unwrap()),
        &mut counts,
    );
    println!(
        "{} offenders, {} brought within the limit",
        counts.0, counts.1
    );
    assert!(counts.0 > 0);
}
