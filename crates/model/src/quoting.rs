//! Putting other people's text into a prompt so that it stays data.

use std::iter::once;

use serde_json::Value;
use tapline_device::Element;

use crate::template;

/// `text` on one line, cut after `limit` characters.
pub fn clip(text: &str, limit: usize) -> String {
    cut(tidied(text), limit)
}

/// The words of `text`, with one space between them.
fn tidied(text: &str) -> impl Iterator<Item = char> {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|w| !w.is_empty());
    words.flat_map(|word| [" ", word]).skip(1).flat_map(str::chars)
}

/// The first `limit` characters, with a mark if there were more.
pub fn cut(mut text: impl Iterator<Item = char>, limit: usize) -> String {
    let mut kept: String = text.by_ref().take(limit).collect();
    kept.extend(text.next().map(|_| '…'));
    kept
}

/// `text` as a JSON string, which nothing inside it can end. Each line break stands in it as `\n`,
/// so that it is told, and yet no text can begin a line of the prompt.
pub fn quote(text: &str, limit: usize) -> String {
    const BREAKS: [char; 7] = ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];
    let lines = text.split("\r\n").flat_map(|part| part.split(BREAKS));
    let chars = lines.flat_map(|line| once('\n').chain(tidied(line))).skip(1);
    Value::String(cut(chars, limit)).to_string()
}

/// Whether a selector for a model may name `label`. One that is cut at `limit` would not match.
pub fn is_quotable(label: &str, limit: usize) -> bool {
    label.chars().count() <= limit && template::is_quotable(label)
}

/// A class, id or package: bare if it looks like one, since an app can put anything there.
pub fn name(text: &str) -> String {
    const LONGEST: usize = 60;
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-' | '$');
    let is_bare = text.len() <= LONGEST && text.chars().all(is_plain);
    if is_bare { text.to_owned() } else { quote(text, LONGEST) }
}

/// An element's class, texts, id and state, with each text cut after `limit` characters.
pub fn describe(element: Element<'_>, limit: usize) -> String {
    let mut parts = vec![name(element.short_class_name())];
    let hint = element.hint.as_deref().unwrap_or_default();
    let description = Some(element.content_description.as_str()).filter(|d| *d != element.value());
    for (key, text) in
        [("", element.value()), ("hint=", hint), ("desc=", description.unwrap_or(""))]
    {
        if !text.trim().is_empty() {
            parts.push(format!("{key}{}", quote(text, limit)));
        }
    }
    if !element.view_id.is_empty() {
        parts.push(format!("#{}", name(element.short_view_id())));
    }
    parts.extend(element.traits().into_iter().map(str::to_owned));
    parts.join(" ")
}
