//! Putting other people's text into a prompt so that it stays data.

use serde_json::Value;

/// `text` on one line, cut after `limit` characters.
pub(crate) fn clip(text: &str, limit: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|w| !w.is_empty());
    cut(words.flat_map(|word| [" ", word]).skip(1).flat_map(str::chars), limit)
}

/// The first `limit` characters, with a mark if there were more.
pub(crate) fn cut(mut text: impl Iterator<Item = char>, limit: usize) -> String {
    let mut kept: String = text.by_ref().take(limit).collect();
    kept.extend(text.next().map(|_| '…'));
    kept
}

/// `text` as a JSON string, which nothing inside it can end.
pub(crate) fn quote(text: &str, limit: usize) -> String {
    Value::String(clip(text, limit)).to_string()
}

/// A class, id or package: bare if it looks like one, since an app can put anything there.
pub(crate) fn name(text: &str) -> String {
    const LONGEST: usize = 60;
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-' | '$');
    let is_bare = text.len() <= LONGEST && text.chars().all(is_plain);
    if is_bare { text.to_owned() } else { quote(text, LONGEST) }
}
