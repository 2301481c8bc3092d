//! SARIF 2.1.0, with the fields that GitHub's code scanning asks for.

use serde_json::{Value, json};
use sprag_gate::{Finding, Rule};

use crate::Judgement;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

pub fn sarif(judgement: &Judgement) -> String {
    let results = super::fingerprints(&judgement.verdict.findings).map(result);
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "sprag",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Rule::ALL.iter().map(rule).collect::<Value>(),
            }},
            "results": results.collect::<Value>(),
            "properties": {
                "root": judgement.root,
                "base": judgement.base,
                "filesRead": judgement.files_read,
                "remarks": super::remarks(judgement),
            },
        }],
    });
    format!("{log:#}\n")
}

fn rule(rule: &Rule) -> Value {
    let definition = rule.definition();
    json!({
        "id": definition.name,
        "shortDescription": {"text": definition.summary},
        "fullDescription": {"text": definition.summary},
        "help": {"text": definition.explanation, "markdown": definition.explanation},
    })
}

fn result((finding, fingerprint): (&Finding, String)) -> Value {
    let text = format!("{}\n{}", finding.message, finding.fix);
    json!({
        "ruleId": finding.rule.name(),
        "level": if finding.blocks() { "error" } else { "warning" },
        // `[text](target)` in a message is a link.
        "message": {"text": text.replace("](", "\\](")},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri(&finding.path), "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": super::line(finding)},
        }}],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
    })
}

fn uri(path: &str) -> String {
    let encode = |byte: u8| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    path.bytes().map(encode).collect()
}
