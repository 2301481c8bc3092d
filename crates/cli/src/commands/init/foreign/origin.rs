//! Tells from a file's text whether a program wrote it.

use std::sync::LazyLock;

use regex::Regex;
use sprag_syntax::Language;

/// A header may follow a whole licence.
const HEADER_LINES: usize = 250;
/// No person writes most of a script in lines as long as this.
const MINIFIED_LINE: usize = 300;
/// Minified code has a `;` or a `(` at least this often, and a long string has not.
const BYTES_PER_MARK: usize = 60;

const BLOCK_COMMENTS: [(&str, &str); 4] = [
    ("/*", "*/"),
    ("\"\"\"", "\"\"\""),
    ("'''", "'''"),
    ("<!--", "-->"),
];

/// A sentence that says of its own file that it was generated.
static CLAIM: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x) ^ ((note|notice|warning|caution|important|attention|do\ not\ (edit|modify)(\ this\ file)?)\W+)?
        ((this|the)\ (\w+\ ){0,2}(is|was|has\ been)\ (an?\ )?|(code|file|bindings)\ )?
        (auto[-\ ]?|automatically[-\ ]|machine[-\ ]|@)? generated
        (\ (automatically|file|code|source|protocol\ buffer\ code))?
        ($ | \ ?[-:;,(<] | \ (by|from|with|using|via|on|at|for|and|do\ not)\b)",
    )
});
/// What shows that the generator, and no person, keeps the file.
static KEPT_BY_PROGRAM: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x) @generated | auto[-\ ]?generated | automatically | machine[-\ ]generated | re-?generate
        | by\ running | overwritten | (not|n't|never)\ (\w+\ ){0,2}(edit|modif|change)
        | eslint-disable$ | @ts-nocheck",
    )
});
/// What shows that people have taken it over, or share it with the generator.
static KEPT_BY_PEOPLE: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x) (originally|initially|no\ longer|is\ not)\ (\w+[-\ ])?generated
        | (feel\ free|safe|meant)\ to\ (edit|modify|change) | you\ (can|may)\ (\w+\ )?(edit|modify)
        | (then|now|since|and)\ (\w+\ )?(maintained|edited|modified)\b | copied\ through",
    )
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Person,
    /// It says that it was generated, as a scaffold does that people go on to edit.
    Doubtful,
    Generated,
    Minified,
}

pub fn of(path: &str, text: &str) -> Origin {
    if Language::of_path(path) == Some(Language::JavaScript) && is_minified(path, text) {
        return Origin::Minified;
    }
    let header = header(text);
    if !header
        .iter()
        .any(|line| line.to_lowercase().contains("generated"))
    {
        return Origin::Person;
    }
    let sentences = sentences(&header);
    let says = |what: &Regex| sentences.iter().any(|sentence| what.is_match(sentence));
    if !says(&CLAIM) || says(&KEPT_BY_PEOPLE) {
        Origin::Person
    } else if says(&KEPT_BY_PROGRAM) {
        Origin::Generated
    } else {
        Origin::Doubtful
    }
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

fn is_minified(path: &str, text: &str) -> bool {
    let is_packed = |line: &&str| {
        line.len() >= MINIFIED_LINE
            && line.matches([';', '(']).count() * BYTES_PER_MARK >= line.len()
    };
    let packed: usize = text.lines().filter(is_packed).map(str::len).sum();
    path.rsplit('.').nth(1) == Some("min") || packed * 2 > text.len()
}

/// The comments that open a file, without their marks. Later ones may be a generator's templates.
fn header(text: &str) -> Vec<&str> {
    let (mut lines, mut rest) = (Vec::new(), text.trim_start());
    while lines.len() < HEADER_LINES {
        let block = BLOCK_COMMENTS
            .iter()
            .find_map(|(open, close)| Some((rest.strip_prefix(open)?, *close)));
        let is_line = ["//", "#", "\"use ", "'use "]
            .iter()
            .any(|start| rest.starts_with(start));
        let Some((body, close)) = block.or(is_line.then_some((rest, "\n"))) else {
            break;
        };
        let (comment, after) = body.split_once(close).unwrap_or((body, ""));
        lines.extend(
            comment
                .lines()
                .map(|line| line.trim_matches(|c: char| c.is_whitespace() || "/*#!=-".contains(c))),
        );
        rest = after.trim_start();
        if after[..after.len() - rest.len()].contains('\n') {
            lines.push("");
        }
    }
    lines
}

/// In lower case. A line that starts in lower case goes on with the sentence above it.
fn sentences(lines: &[&str]) -> Vec<String> {
    let mut text = String::new();
    for line in lines {
        let line = line.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '@');
        text.push(if line.starts_with(char::is_lowercase) {
            ' '
        } else {
            '\n'
        });
        text.push_str(line);
        if !line.contains(' ') {
            text.push('\n');
        }
    }
    let text = text.to_lowercase().replace(". ", "\n").replace("! ", "\n");
    let sentences = text.lines().map(|it| it.trim().trim_end_matches('.'));
    sentences.map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_counts_if_it_speaks_of_its_own_file() {
        let licence = format!("/*\n{}*/\n", "Licensed under some terms.\n".repeat(200));
        let generated = [
            "// This file is auto-generated by @hey-api/openapi-ts",
            "/* eslint-disable */\n// Generated by Wrangler by running `wrangler types` (hash: 64e2)",
            "// Generated by Wrangler on Fri Jan 03 2025\r\n// by running `wrangler types`",
            &format!("{licence}\n//go:build unix\n\n// Code generated by stringer; DO NOT EDIT."),
            "# -*- coding: utf-8 -*-\n# Generated by the protocol buffer compiler.  DO NOT EDIT!",
            "\"\"\"\n  Shop API\n\n  Generated by OpenAPI Generator\n\n  Do not edit the class manually.\n\"\"\"",
            "/* automatically generated by rust-bindgen 0.69 */",
            "// This file is @generated by prost-build.",
            "/**\n * NOTE: This class is auto generated by a tool.\n */",
        ];
        let by_people = [
            "// Helpers for generated code. Do not edit the generated files by hand.",
            "// Writes the client. Its output starts with \"Code generated. DO NOT EDIT.\"",
            "/**\n * Wraps the types that are\n * automatically generated by the schema tool.\n */",
            "// Generated IDs are opaque: do not edit them.",
            "// This file is not generated. Do not edit it without a review.",
            "// Auto-generated by a wizard, and now maintained by hand.",
            "// This file will be automatically regenerated, any resolver implementations\n\
             // will be copied through.\n// Code generated by gqlgen version v0.17",
            "HEADER = '''\n# @generated\n'''",
        ];
        let doubtful = ["# Generated by Django 5.1 on 2025-01-03 10:00"];
        for (origin, headers) in [
            (Origin::Generated, &generated[..]),
            (Origin::Person, &by_people[..]),
            (Origin::Doubtful, &doubtful[..]),
        ] {
            for header in headers {
                assert_eq!(
                    of("a.ts", &format!("{header}\nrun()\n")),
                    origin,
                    "{header}"
                );
            }
        }
    }

    #[test]
    fn a_bundle_is_told_from_a_script_with_a_long_string() {
        let bundle = format!(
            "/*! shop v1 */\n{}\n",
            "function a(b){return b?c(b):0};".repeat(40)
        );
        assert_eq!(of("app.js", &bundle), Origin::Minified);
        let logo = format!("export const logo = () => '{}';\n", "iVBORw0K".repeat(400));
        assert_eq!(of("logo.js", &logo), Origin::Person);
    }
}
