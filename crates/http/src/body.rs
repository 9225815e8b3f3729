//! Keeping values data in a `body`.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value};
use tapline_tools::template::Escape;
use tapline_tools::{Args, template};

/// How values are escaped in the body of a call that is written with `args`.
pub(crate) fn escape_for(args: &Args) -> Escape {
    let content_type = content_type(args).unwrap_or_default().to_ascii_lowercase();
    let body = args.get("body").map_or("", String::as_str);
    if content_type.contains("x-www-form-urlencoded") {
        |_, value| Ok(utf8_percent_encode(&template::as_text(value), NON_ALPHANUMERIC).to_string())
    } else if content_type.contains("json") || is_written_as_json(body) {
        in_json
    } else if content_type.contains("xml") || content_type.contains("html") {
        |_, value| Ok(in_markup(value))
    } else {
        |_, value| Ok(template::as_text(value).into_owned())
    }
}

fn in_markup(value: &Value) -> String {
    let entities = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&#39;")];
    let text = template::as_text(value).into_owned();
    entities.iter().fold(text, |text, (sign, entity)| text.replace(sign, entity))
}

/// Inside quotes a value is a part of a string, and outside them it is one JSON value, or the
/// further digits of a number.
fn in_json(before: &str, value: &Value) -> Result<String, &'static str> {
    let text = template::as_text(value).into_owned();
    let is_digits = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let continues_number = is_digits && before.ends_with(|c: char| c.is_ascii_digit() || c == '.');
    if ends_inside_quotes(before) {
        let quoted = Value::from(text).to_string();
        Ok(quoted[1..quoted.len() - 1].to_owned())
    } else if !value.is_string() {
        Ok(value.to_string())
    } else if continues_number || serde_json::from_str::<Value>(&text).is_ok() {
        Ok(text)
    } else {
        Err(
            "is outside quotes in a JSON body, so it must be one JSON value, such as a plain number",
        )
    }
}

fn ends_inside_quotes(json: &str) -> bool {
    let mut is_inside = false;
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_inside = !is_inside,
            b'\\' => _ = bytes.next(),
            _ => {}
        }
    }
    is_inside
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
    use serde_json::json;
    use tapline_tools::ToolCall;
    use tapline_tools::catalog::Catalog;

    use super::*;

    fn filled(body: &str, headers: &str, value: Value) -> Result<String, String> {
        let mut call = ToolCall::new("http", [("body", body), ("headers", headers)]);
        Catalog::default().with(&crate::HTTP).unwrap().bind(&mut call);
        let call = call.filled(&[("it".to_owned(), value)].into());
        call.map(|call| call.args.get("body").unwrap().clone()).map_err(|error| error.to_string())
    }

    #[test]
    fn a_value_in_json_is_escaped_inside_quotes_and_is_one_value_outside_them() {
        for headers in ["{}", r#"{"Content-Type": "application/json"}"#] {
            for (body, value, expected) in [
                (r#"{"a": "{it}"}"#, json!(r#"a "b""#), r#"{"a": "a \"b\""}"#),
                (r#"["\"{it}\\", {it}]"#, json!(["a"]), r#"["\"[\"a\"]\\", ["a"]]"#),
                ("[{it}]", json!("12.50"), "[12.50]"),
                (r#"{"a": 12.{it}}"#, json!("00"), r#"{"a": 12.00}"#),
                ("[{it}]", json!(null), "[null]"),
            ] {
                assert_eq!(filled(body, headers, value).as_deref(), Ok(expected));
            }
            for text in ["1,200", "00", "Ann", "", r#"1], "admin": [true"#] {
                let why = filled(r#"{"sums": [{it}]}"#, headers, text.into()).unwrap_err();
                assert!(why.starts_with("`{it}` is outside quotes"), "{why}");
            }
        }
    }

    #[test]
    fn a_value_in_plain_text_stays_as_it_is() {
        for body in ["Note: {it}", "{it}\n"] {
            assert_eq!(filled(body, "{}", json!("a \"b\"")), Ok(body.replace("{it}", "a \"b\"")));
        }
    }
}
