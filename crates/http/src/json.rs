//! Reading a reply's content as JSON that a run can keep.

use serde_json::Value;

/// A stored run holds the value some levels down, and JSON is read back to a depth of 128.
const MAX_DEPTH: usize = 64;

/// The JSON in `body`, unless it is none or is nested too deeply. A whole number past 64 bits, such
/// as an account's, becomes text, because it would be rounded.
pub(crate) fn read(body: &str) -> Option<Value> {
    // What follows relies on the grammar being right.
    serde_json::from_str::<Value>(body).ok()?;

    let mut exact = String::with_capacity(body.len());
    let mut depth = 0_usize;
    let mut rest = body;
    while !rest.is_empty() {
        let (token, after) = rest.split_at_checked(token_length(rest))?;
        match token {
            "[" | "{" if depth == MAX_DEPTH => return None,
            "[" | "{" => depth += 1,
            "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        let quote = if would_be_rounded(token) { "\"" } else { "" };
        exact.extend([quote, token, quote]);
        rest = after;
    }
    serde_json::from_str(&exact).ok()
}

/// The length of the string or the number that `json` begins with, or else of one character.
fn token_length(json: &str) -> usize {
    let Some(content) = json.strip_prefix('"') else {
        let is_of_number = |c: char| c.is_ascii_digit() || "+-.eE".contains(c);
        return json.find(|c| !is_of_number(c)).unwrap_or(json.len()).max(1);
    };
    let mut is_escaped = false;
    let closing = content.bytes().position(|byte| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    });
    closing.map_or(json.len(), |length| length + "\"\"".len())
}

fn would_be_rounded(token: &str) -> bool {
    let is_whole = token.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
    is_whole && token.parse::<i64>().is_err() && token.parse::<u64>().is_err()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_number_that_would_be_rounded_becomes_text() {
        let body =
            r#"{"é\"[\\": [40817810099910004312, -7, 1.5e20, true], "b": "40817810099910004312"}"#;
        let account = "40817810099910004312";
        assert_eq!(
            read(body),
            Some(json!({ "é\"[\\": [account, -7, 1.5e20, true], "b": account }))
        );
        assert_eq!(read("{40817810099910004312: 1}"), None);
    }

    #[test]
    fn what_a_store_could_not_read_back_is_no_json() {
        let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
        assert!(read(&nested(MAX_DEPTH)).is_some());
        assert!(read(&format!("[{}0]", "[],".repeat(100))).is_some());
        assert_eq!(read(&nested(MAX_DEPTH + 1)), None);
    }
}
