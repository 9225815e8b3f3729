//! Hiding text that looks sensitive.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use tapline_device::{Node, Scene};
pub use tapline_model::REDACTED;

use crate::words::Words;

#[rustfmt::skip]
const SENSITIVE_WORDS: &[&str] = &[
    "password", "passcode", "otp", "one time code", "api key", "secret", "token", "credit card",
    "card number",
];

/// Letter classes and word boundaries are ASCII, because Unicode's take milliseconds to compile.
const PATTERN: &str = r#"(?x)
    # A value after a telling key. The key is kept.
    (?<key> (?i-u:
        (?: api[_\x20-]?key | (?:access|refresh)[_\x20-]?token | private[_\x20-]?key
          | password | passcode | secret | credentials? ) ["']? \s* [:=] \s*
      | \b auth(?:orization)? \s* = \s* (?:bearer \s+)?
      | authorization ["']? \s* : \s* ["']? bearer \s+
    ) \s* )
    (?: -----BEGIN (?s:.*?) (?: -----END [A-Z\x20]* ----- | $ ) | "[^"\n]+" | '[^'\n]+' | \S+ )

    # A private key, even one that is cut short.
  | -----BEGIN [A-Z\x20]* PRIVATE\x20KEY (?s:.*?) (?: -----END [A-Z\x20]* ----- | $ )

    # An e-mail address.
  | [^\s@<>()\[\]"',;:=/?&]+ @ (?: [0-9A-Za-z\xC0-\x{24F}-]+ \. )+ [A-Za-z]{2,}

    # A JWT, or a key with a well-known start.
  | (?-u: \b (?: eyJ [\w-]+ \. [\w-]+ \. [\w-]*
               | (?:AKIA|ASIA) [A-Z0-9]{12,}
               | (?: gh[posru]_ | sk- | xox[baprs]- | AIza | [sr]k_(?:live|test)_ ) [\w-]{8,} ) )

    # A card number, plain or in the groups that screens show, or a one-time code.
  | (?-u: \b (?: \d{13,19} | \d{4} (?: [\x20-] \d{4} ){3} (?: [\x20-] \d{3} )?
               | \d{4} [\x20-] \d{6} [\x20-] \d{4,5} | \d{6} ) \b )
"#;

#[expect(clippy::expect_used, reason = "the pattern is a constant that the tests compile")]
static SENSITIVE: LazyLock<Regex> = LazyLock::new(|| Regex::new(PATTERN).expect("a valid pattern"));

/// Replaces keys, tokens, e-mail addresses, card numbers and six-digit codes by [`REDACTED`].
pub fn redact_text(text: &str) -> String {
    let keep_key = |found: &Captures<'_>| {
        format!("{}{REDACTED}", found.name("key").map_or("", |key| key.as_str()))
    };
    SENSITIVE.replace_all(text, keep_key).into_owned()
}

/// Whether [`redact_text`] would change `text`, or it has a word such as "password" or "token".
pub fn is_sensitive(text: &str) -> bool {
    !text.is_empty() && (Words::of(text).has_any(SENSITIVE_WORDS) || SENSITIVE.is_match(text))
}

/// A copy of `scene` in which each [sensitive](is_sensitive) label, and the content of each
/// password field that has any, is replaced whole by [`REDACTED`].
pub fn redact_scene(scene: &Scene) -> Scene {
    scene.edited(redact_node, redact_label)
}

fn redact_label(label: &mut String) {
    if is_sensitive(label) {
        REDACTED.clone_into(label);
    }
}

fn redact_node(node: &mut Node) {
    let has_content = !node.value().is_empty();
    match (node.password, has_content) {
        (true, true) => REDACTED.clone_into(&mut node.text),
        (true, false) => node.text.clear(),
        (false, _) => redact_label(&mut node.text),
    }
    redact_label(&mut node.content_description);
    node.hint.iter_mut().for_each(redact_label);
    // A field whose text equals its hint reads as empty.
    if has_content && node.value().is_empty() {
        node.hint = Some(String::new());
    }
}
