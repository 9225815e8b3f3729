//! Text that is valid YAML, but seldom what its author meant. It is read as Maestro reads it, with
//! a warning, since a check that such a text is absent can never fail.

use crate::fault::{Fault, Place};
use crate::yaml::{Node, Value, integer};

/// The slip in a key's value that has no quotes. `lines` are those of its file.
pub(crate) fn in_unquoted(text: &str, place: Place, lines: &[Vec<char>]) -> Option<Fault> {
    let warn = |message: &str, help: &str| Some(Fault::warning(place, message).help(help));
    let (own_line, later_lines) = lines.get(place.line.checked_sub(1)?..)?.split_first()?;
    let Some(rest) = own_line.get(place.column.saturating_add(place.length)..) else {
        // The value goes on in a later line.
        let mut later = later_lines.iter().map(|line| without_indent(line));
        if later.find(|line| !line.is_empty())?.starts_with(&['-', ' ']) {
            let help = "if it is a command, indent it less";
            return warn("the next line is read as a part of this text", help);
        }
        return None;
    };
    let is_words = !matches!(text, "true" | "false") && integer(text).is_none();
    if is_words && matches!(without_indent(rest), ['#', next, ..] if next.is_ascii_digit()) {
        let help = "put the whole text in quotes, or a space after the `#`";
        return warn("the `#` after this text begins a comment", help);
    }
    if text.starts_with(['“', '‘', '„']) && text.ends_with(['”', '’', '“']) {
        let help = "use straight quotes, in place of the curly ones or around them";
        return warn("the curly quotes are a part of this text", help);
    }
    None
}

fn without_indent(line: &[char]) -> &[char] {
    &line[line.iter().take_while(|c| matches!(c, ' ' | '\t')).count()..]
}

/// The slip in a selector's `text` or `id`, which is the `key`. A selector may have the `keys`.
pub(crate) fn in_pattern(key: &str, node: &Node, keys: &[&str]) -> Option<Fault> {
    let warn = |message: &str, help: &str| Some(Fault::warning(node.place, message).help(help));
    let text = node.text().ok()?;
    if matches!(node.value, Value::Plain(_))
        && let Some((option, value)) = text.split_once(':')
        && keys.contains(&option)
    {
        let help = format!("did you mean `{option}: {}`? If not, put it in quotes", value.trim());
        return warn(&format!("`{option}:` is a part of the text that is sought"), &help);
    }
    let bare_id = ["#", "@id/", "@+id/", "id/"].iter().find_map(|mark| text.strip_prefix(mark));
    if let ("id", Some(id)) = (key, bare_id) {
        return warn("an id is sought exactly as it is written", &format!("did you mean `{id}`?"));
    }
    if text.ends_with('\n') {
        let help = "begin the block with `|-` or `>-`";
        return warn("the text that is sought ends in a line break", help);
    }
    if has_stray_no_break_space(text) {
        let help = "type a plain space, or `.` to match either";
        return warn("the text that is sought has a no-break space", help);
    }
    None
}

/// Apps do show no-break spaces, but beside a number or a sign, as in `5 km` and `Prêt ?`.
fn has_stray_no_break_space(text: &str) -> bool {
    let pieces = text.split('\u{a0}');
    pieces.clone().zip(pieces.skip(1)).any(|(before, after)| {
        before.chars().last().into_iter().chain(after.chars().next()).all(char::is_alphabetic)
    })
}
