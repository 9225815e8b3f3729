//! This process's own command line, to be given again.

use std::env;

use tapline_host::maestro::parameter_name;
use tapline_host::model::{Variables, template};

use crate::output::shell_word;

/// The words after `tapline` as they must be typed, with `VALUE` in place of each of `secrets`,
/// and `URL` in place of a webhook's address, which is a password too.
pub(super) fn words(secrets: &Variables) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for word in env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()) {
        words.push(if words.last().is_some_and(|flag| flag == "--notify") {
            "URL".to_owned()
        } else if word.starts_with("--notify=") {
            "--notify=URL".to_owned()
        } else {
            quoted(&masked(word, secrets))
        });
    }
    words
}

fn masked(word: String, secrets: &Variables) -> String {
    for (name, value) in secrets {
        let before = word.strip_suffix(&format!("={}", template::as_text(value)));
        if let Some(before) = before.filter(|before| ends_in_name_of(before, name)) {
            return format!("{before}=VALUE");
        }
    }
    word
}

/// The name may be joined to its flag, and may be spelt as in a flow: `-ePIN` names `pin`.
fn ends_in_name_of(text: &str, parameter: &str) -> bool {
    text.char_indices().any(|(start, _)| parameter_name(&text[start..]) == parameter)
}

/// Quoting `=` is right, but hard to read.
fn quoted(word: &str) -> String {
    if word.is_empty() {
        return shell_word(word);
    }
    let part = |part: &str| if part.is_empty() { String::new() } else { shell_word(part) };
    word.split('=').map(part).collect::<Vec<_>>().join("=")
}
