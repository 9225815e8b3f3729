//! Keeping values data in a `body`.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value};
use tapline_tools::{Args, template};

/// `value` as it must stand in the body of a call that is written with `args`.
pub(crate) fn escape(args: &Args, value: &str) -> String {
    let content_type = content_type(args).unwrap_or_default().to_ascii_lowercase();
    let body = args.get("body").map_or("", String::as_str);
    if content_type.contains("x-www-form-urlencoded") {
        utf8_percent_encode(value, NON_ALPHANUMERIC).to_string()
    } else if content_type.contains("json") || is_written_as_json(body) {
        let quoted = Value::from(value).to_string();
        quoted[1..quoted.len() - 1].to_owned()
    } else if content_type.contains("xml") || content_type.contains("html") {
        let entities =
            [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&#39;")];
        entities.iter().fold(value.to_owned(), |text, (sign, entity)| text.replace(sign, entity))
    } else {
        value.to_owned()
    }
}

/// A placeholder may stand where a number does, as in `{"note": "{note}", "sum": {sum}}`.
fn is_written_as_json(body: &str) -> bool {
    let mut filled = String::new();
    let mut copied = 0;
    for found in template::placeholders(body) {
        filled.extend([&body[copied..found.range.start], "0"]);
        copied = found.range.end;
    }
    filled.push_str(&body[copied..]);
    serde_json::from_str(&filled).is_ok_and(|json: Value| !json.is_number())
}

fn content_type(args: &Args) -> Option<String> {
    let headers: Map<String, Value> = serde_json::from_str(args.get("headers")?).ok()?;
    let (_, value) = headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"))?;
    value.as_str().map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_escaped_only_in_a_body_that_is_written_as_json() {
        for (body, expected) in [
            (r#"{"note": "{note}"}"#, r#"a \"b\""#),
            (r#"{"note": "{note}", "sum": {sum}}"#, r#"a \"b\""#),
            ("Note: {note}", r#"a "b""#),
            ("{note}\n", r#"a "b""#),
        ] {
            assert_eq!(escape(&Args::from([("body", body)]), r#"a "b""#), expected, "{body}");
        }
    }
}
