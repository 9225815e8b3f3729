//! Telling where a number in a label starts and ends, in any country's spelling.

use std::ops::Range;

use super::currency::Currencies;

/// A number with its separators, such as `1,200.50`.
pub(super) struct Number {
    pub(super) bytes: Range<usize>,
    /// Where the mark is that makes it negative: a minus on either side, or a bracket before it.
    pub(super) minus: Option<usize>,
}

impl Number {
    /// Whether all that it has in `text` from the byte `at` on is zeros after its decimal mark.
    pub(super) fn keeps_value_if_cut(&self, text: &str, at: usize) -> bool {
        keeps_value_without(&text[self.bytes.clone()], &text[at..self.bytes.end])
    }

    /// Whether it is `sought` with its thousands parted, as `1,200.50` is `1200.5`. Only decimals
    /// after another mark show that the first parts thousands.
    pub(super) fn is_grouped_form_of(&self, text: &str, sought: &str) -> bool {
        let number = &text[self.bytes.clone()];
        let Some(point) = number.rfind(['.', ',']) else { return false };
        let (whole, decimals) = number.split_at(point);
        let plain = whole.replace(|c: char| !c.is_numeric(), "") + decimals;
        !whole.contains(&decimals[..1])
            && plain.strip_prefix(sought).is_some_and(|rest| keeps_value_without(&plain, rest))
    }
}

/// Whether the `rest` with which `number` ends is only zeros after its decimal mark. Three digits
/// after a mark may be thousands, so they are not taken for decimals.
fn keeps_value_without(number: &str, rest: &str) -> bool {
    if rest.is_empty() {
        return true;
    }
    let Some((_, decimals)) = number.rsplit_once(['.', ',']) else { return false };
    let zeros = rest.strip_prefix(['.', ',']).unwrap_or(rest);
    decimals.len() != 3 && zeros.len() <= decimals.len() && zeros.bytes().all(|it| it == b'0')
}

/// The numbers in `folded`, which is the folded form of `written`.
pub(super) fn numbers(folded: &str, written: &str) -> Vec<Number> {
    let runs = digit_runs(folded);
    if runs.is_empty() {
        return Vec::new();
    }
    let spaces_group = has_space_between_digits(written);
    let mark_between = |left: &Range<usize>, right: &Range<usize>| &folded[left.end..right.start];
    let length = |run: &Range<usize>| folded[run.clone()].chars().count();
    let is_joined = |left: &Range<usize>, right: &Range<usize>| match mark_between(left, right) {
        "." | "," | "\u{66B}" | "\u{66C}" => true,
        "'" => length(right) == 3,
        " " => spaces_group && length(left) <= 3 && length(right) == 3,
        _ => false,
    };

    let line_starts = if folded.contains("- ") { line_starts(written) } else { Vec::new() };
    let may_have_minus = folded.contains(['-', '(']);
    let currencies = if may_have_minus { Currencies::of(written) } else { Currencies::default() };
    let mut numbers = Vec::new();
    for chain in runs.chunk_by(is_joined) {
        // A date or a version has marks too, but its parts are numbers of their own.
        let is_one_number = match chain {
            [_, middle @ .., before_last, last] => {
                middle.iter().all(|run| (2..=3).contains(&length(run)))
                    && length(before_last) == 3
                    && (length(last) == 3 || {
                        mark_between(before_last, last) != mark_between(&chain[0], &chain[1])
                    })
            }
            _ => true,
        };
        for parts in chain.chunks(if is_one_number { chain.len() } else { 1 }) {
            if let (Some(first), Some(last)) = (parts.first(), parts.last()) {
                let bytes = mark_before(folded, first.start, '.').unwrap_or(first.start)..last.end;
                let minus = minus_of(folded, bytes.clone(), &line_starts, &currencies);
                numbers.push(Number { bytes, minus });
            }
        }
    }
    numbers
}

/// A minus or a point belongs to a number unless it follows a word, as in `R-1001` or `No.5`.
fn mark_before(text: &str, at: usize, mark: char) -> Option<usize> {
    let before = text[..at].strip_suffix(mark)?;
    (!before.ends_with(|c: char| c.is_alphanumeric() || c == mark)).then_some(before.len())
}

/// Finds the sign of `-$42`, `- USD 42`, `(42.00)` and `42.00-`. "Rent - $42", "- 42 items",
/// "Inbox (42)", "Pay (Rs. 42)" and "9.00- 17.00" have none.
fn minus_of(
    text: &str,
    digits: Range<usize>,
    line_starts: &[usize],
    currencies: &Currencies,
) -> Option<usize> {
    let (before, after) = (&text[..digits.start], &text[digits.end..]);
    let before = currencies.strip_end(before).unwrap_or(before);
    // There may be both a code and a sign, as in `USD $42`.
    let before = currencies.strip_end(before).unwrap_or(before);
    let after = currencies.strip_start(after).unwrap_or(after);
    let has_currency = before.len() + digits.len() + after.len() < text.len();
    let has_cents = text[digits].rsplit_once(['.', ',']).is_some_and(|(_, it)| it.len() == 2);
    let is_amount = has_currency || has_cents;

    if let Some(minus) = mark_before(text, before.len(), '-') {
        return Some(minus);
    }
    if let Some(lead) = before.strip_suffix("- ")
        && (line_starts.binary_search(&lead.len()).is_ok() || lead.ends_with(": "))
        && (is_amount || after.is_empty())
    {
        return Some(lead.len());
    }
    if is_amount && after.starts_with(')') {
        let lead = before.strip_suffix('(')?;
        let has_word = text[before.len()..text.len() - after.len()].contains(char::is_alphabetic);
        let is_whole_label = lead.is_empty() && after == ")";
        return (is_whole_label || !has_word).then_some(lead.len());
    }
    let rest = after.strip_prefix('-')?;
    let goes_on = rest.starts_with(char::is_alphabetic)
        || rest.trim_start().starts_with(char::is_numeric)
        || currencies
            .strip_start(rest)
            .is_some_and(|it| it.trim_start().starts_with(char::is_numeric));
    (rest.is_empty() || is_amount && !goes_on).then_some(text.len() - after.len())
}

/// Where each line of `written` starts in its folded form.
fn line_starts(written: &str) -> Vec<usize> {
    let mut starts = vec![0];
    let mut end = 0;
    for line in written.lines().map(super::fold).filter(|line| !line.is_empty()) {
        end += line.len() + 1;
        starts.push(end);
    }
    starts
}

fn digit_runs(text: &str) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (at, digit) in text.match_indices(char::is_numeric) {
        match runs.last_mut() {
            Some(run) if run.end == at => run.end += digit.len(),
            _ => runs.push(at..at + digit.len()),
        }
    }
    runs
}

/// Folding makes a space of a line break too, and a line break never parts thousands.
fn has_space_between_digits(written: &str) -> bool {
    written.match_indices([' ', '\u{A0}', '\u{2009}', '\u{202F}']).any(|(at, space)| {
        written[..at].ends_with(char::is_numeric)
            && written[at + space.len()..].starts_with(char::is_numeric)
    })
}
