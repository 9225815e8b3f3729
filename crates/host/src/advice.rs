//! What a person is told to type.

use tapline_device::text::did_you_mean;

/// The end of an error about `typed`, if one of the `known` names is close to it.
pub(crate) fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    did_you_mean(typed, known).map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default()
}

/// `word` as it must be typed in this system's shell.
pub fn shell_word(word: &str) -> String {
    if cfg!(windows) {
        return windows_word(word);
    }
    shlex::try_quote(word).map_or_else(|_| word.escape_debug().to_string(), Into::into)
}

/// Double quotes are the only ones that both cmd.exe and PowerShell know.
fn windows_word(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || r"\/:._-".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("\"{}\"", word.replace('"', "\"\""))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_is_quoted_only_if_it_must_be() {
        assert_eq!(windows_word(r"C:\work\runs.db"), r"C:\work\runs.db");
        assert_eq!(windows_word(r"C:\my work\a&b.db"), r#""C:\my work\a&b.db""#);
    }
}
