//! As much of GitHub's `${{ }}` as the workflow uses.

use serde_json::Value;
use sprag_snapshot::document::text;

pub fn filled_in(template: &str, context: &Value) -> String {
    let Some((before, rest)) = template.split_once("${{") else {
        return template.to_owned();
    };
    let (expression, after) = rest.split_once("}}").unwrap();
    let value = Some(either(expression, context)).filter(|it| !it.is_null());
    let value = value.as_ref().map(text).unwrap_or_default();
    format!("{before}{value}{}", filled_in(after, context))
}

fn is_true(value: &Value) -> bool {
    !value.is_null() && *value != false && *value != ""
}

fn either(expression: &str, context: &Value) -> Value {
    let values = expression.split("||").map(|it| both(it, context));
    let first_true = values.reduce(|left, right| if is_true(&left) { left } else { right });
    first_true.unwrap()
}

fn both(expression: &str, context: &Value) -> Value {
    let values = expression.split("&&").map(|it| operand(it.trim(), context));
    let first_false = values.reduce(|left, right| if is_true(&left) { right } else { left });
    first_false.unwrap()
}

fn operand(expression: &str, context: &Value) -> Value {
    if let Some(rest) = expression.strip_prefix('!') {
        return (!is_true(&operand(rest, context))).into();
    }
    if expression.starts_with('\'') {
        return expression.trim_matches('\'').into();
    }
    if let Some(arguments) = expression.strip_prefix("format(") {
        let (format, value) = arguments.trim_end_matches(')').split_once(", ").unwrap();
        let value = text(&operand(value, context));
        return format.trim_matches('\'').replace("{0}", &value).into();
    }
    let found = expression.split('.').fold(context, |at, key| &at[key]);
    found.clone()
}
