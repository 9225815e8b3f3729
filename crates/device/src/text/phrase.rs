//! Finding words in a label without finding them inside other words or numbers.

use std::ops::Range;

use super::numbers::{Number, numbers};
use super::{fold, is_part_of_word, unfolded};

/// Text that is sought in labels. It matches only from where a word starts, and a number in it
/// matches only the same number.
///
/// ```
/// use tapline_device::text::Phrase;
///
/// assert!(Phrase::new("Setting").is_in("Wi-Fi settings"));
/// assert!(!Phrase::new("Paid").is_in("Unpaid"));
/// assert!(Phrase::new("Total 42").is_in("Total 42.00"));
/// assert!(!Phrase::new("Total 42").is_in("Total 42.50"));
/// assert!(!Phrase::new("Ann").ending_a_word(true).is_in("Annette"));
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Phrase {
    folded: String,
    /// The bytes of each number in it.
    numbers: Vec<Range<usize>>,
    ends_a_word: bool,
}

impl Phrase {
    /// The phrase `text`, compared by [`fold`].
    pub fn new(text: &str) -> Self {
        let folded = fold(text);
        let numbers = numbers(&folded, text).into_iter().map(|number| number.bytes).collect();
        Self { folded, numbers, ends_a_word: false }
    }

    /// Says whether it must also end where a word ends, as a name or an id must.
    #[must_use]
    pub fn ending_a_word(self, ends_a_word: bool) -> Self {
        Self { ends_a_word, ..self }
    }

    /// Whether `label` holds it.
    pub fn is_in(&self, label: &str) -> bool {
        self.find_folded(&fold(label), label).is_some()
    }

    /// The bytes of `label` that first hold it.
    pub(crate) fn find(&self, label: &str) -> Option<Range<usize>> {
        Some(unfolded(label, self.find_folded(&fold(label), label)?))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.folded
    }

    /// Like [`find`](Self::find), in the bytes of the `folded` form of `label`.
    pub(crate) fn find_folded(&self, folded: &str, label: &str) -> Option<Range<usize>> {
        let Some(first) = self.folded.chars().next() else { return Some(0..0) };
        let opening = self.numbers.first().map_or(self.folded.len(), |number| number.start);
        if !folded.contains(first) || !folded.contains(&self.folded[..opening]) {
            return None;
        }
        let numbers = numbers(folded, label);
        folded.match_indices(first).find_map(|(start, _)| {
            let starts_well = match number_at(&numbers, start) {
                Some(number) if number.bytes.start != start => false,
                // An amount follows its currency with no space, as in "Rp50.000".
                Some(number) if folded[number.bytes.clone()].contains(['.', ',']) => true,
                _ => is_word_edge(folded, start),
            };
            if !starts_well || self.starts_with_address() && is_in_address(folded, start) {
                return None;
            }
            let end = self.end_of_match(folded, start, &numbers)?;
            let is_name = self.ends_a_word || self.ends_with_domain();
            (!is_name || is_end_of_name(folded, end)).then_some(start..end)
        })
    }

    fn starts_with_address(&self) -> bool {
        let first_word = self.folded.split(' ').next().unwrap_or_default();
        first_word.find('@').is_some_and(|at| at > 0)
    }

    fn ends_with_domain(&self) -> bool {
        let last_word = self.folded.rsplit(' ').next().unwrap_or_default();
        let domain = last_word.split_once('@').map_or("", |(_, domain)| domain);
        domain.contains('.') && domain.ends_with(char::is_alphabetic)
    }

    /// Follows the phrase through `label` from `start`. After each of the phrase's numbers, the
    /// label's own may go on only with zeros that do not change it.
    fn end_of_match(&self, label: &str, start: usize, numbers: &[Number]) -> Option<usize> {
        let mut at = start;
        let mut matched = 0;
        let mut minuses = Vec::new();
        for bytes in &self.numbers {
            at = skip(label, at, &self.folded[matched..bytes.start])?;
            matched = bytes.end;
            let sought = &self.folded[bytes.clone()];
            let number = match skip(label, at, sought) {
                Some(end) => {
                    number_at(numbers, end - 1).filter(|it| it.keeps_value_if_cut(label, end))
                }
                None => number_at(numbers, at)
                    .filter(|it| it.bytes.start == at && it.is_grouped_form_of(label, sought)),
            }?;
            minuses.extend(number.minus);
            at = number.bytes.end;
        }
        let end = skip(label, at, &self.folded[matched..])?;
        minuses.iter().all(|minus| (start..end).contains(minus)).then_some(end)
    }
}

/// Whether an address has begun before this byte, as `jo.ann@example.org` has before `ann`.
fn is_in_address(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches(['.', '-', '_', '+', '\'', '%']);
    before.ends_with(|c| is_part_of_word(c) && !has_no_spaces(c))
}

/// Where `label` goes on after `part`, if it has that at `at`.
fn skip(label: &str, at: usize, part: &str) -> Option<usize> {
    label[at..].starts_with(part).then_some(at + part.len())
}

fn number_at(numbers: &[Number], byte: usize) -> Option<&Number> {
    let first_not_before = numbers.partition_point(|number| number.bytes.end <= byte);
    numbers.get(first_not_before).filter(|number| number.bytes.start <= byte)
}

/// Whether cutting `text` at this byte leaves every word whole.
fn is_word_edge(text: &str, at: usize) -> bool {
    let (Some(before), Some(after)) = (text[..at].chars().next_back(), text[at..].chars().next())
    else {
        return true;
    };
    !is_part_of_word(before)
        || !is_part_of_word(after)
        || has_no_spaces(before)
        || has_no_spaces(after)
        // Korean puts units and particles right after a number or a foreign word.
        || is_hangul(before) != is_hangul(after)
}

/// Whether a word ends at this byte, and is not joined to another as in an id or an address.
fn is_end_of_name(text: &str, at: usize) -> bool {
    let joined = text[at..].strip_prefix(['-', '.', '_', '@']);
    let goes_on =
        joined.is_some_and(|rest| rest.starts_with(|c| is_part_of_word(c) && !has_no_spaces(c)));
    is_word_edge(text, at) && !goes_on
}

/// Whether `c` is of a script that does not part its words, such as Chinese, Japanese or Thai.
fn has_no_spaces(c: char) -> bool {
    matches!(c,
        '\u{0E00}'..='\u{109F}' // Thai, Lao, Tibetan and Myanmar.
        | '\u{1780}'..='\u{17FF}' // Khmer.
        | '\u{2E80}'..='\u{312F}' // Radicals, kana and bopomofo.
        | '\u{31F0}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}')
}

fn is_hangul(c: char) -> bool {
    matches!(c, '\u{AC00}'..='\u{D7AF}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_match_starts_where_a_word_starts() {
        for (sought, label, is_in) in [
            ("Activate", "Deactivate", false),
            ("paid", "Unpaid, then paid", true),
            ("Network", "Network & internet", true),
            ("Setting", "Settings", true),
            ("@example.org", "ada@example.org", true),
            ("ann@example.com", "jo.ann@example.com", false),
            ("ann@example.com", "jo_ann@example.com, jo+ann@example.com", false),
            ("ann@example.com", "ann@example.com.au", false),
            ("ann@example.com", "Sent to:'ann@example.com'.", true),
            ("ann@", "ann@example.com", true),
            ("ab ab", "cab ab ab", true),
            ("оплачен", "Неоплачен", false),
            ("设置", "打开设置页面", true),
            ("WLAN", "打开WLAN", true),
            ("ชำระ", "การชำระเงิน", true),
        ] {
            assert_eq!(Phrase::new(sought).is_in(label), is_in, "{sought} in {label}");
        }
    }

    #[test]
    fn a_number_matches_only_the_same_number() {
        let same = [
            ("42", "$42.00"),
            ("42", "42,00 €"),
            ("42.5", "42.50"),
            ("Pay 42 now", "Pay 42.00 now"),
            ("1,200", "1,200.00"),
            ("1001", "R-1001"),
            ("42", "It costs 42."),
            ("42", "41, 42, 43"),
            ("2026", "27.12.2026"),
            ("Room 1", "Room 1\n200 guests"),
            ("-42", "Balance -42.00"),
            ("42", "42kg"),
            ("50.000", "Rp50.000"),
            ("-$42.00", "Refund -$42.00"),
            ("42", "Rent - $42"),
            ("42", "- 42 items"),
            ("42", "Inbox (42)"),
            ("42", "$42.00-$50.00"),
            ("42", "A 42-day trial"),
            ("42", "Top-up 42"),
            ("42", "Buy-all 42"),
            ("42", "BUY-ALL 42"),
            ("42", "- Top 42"),
            ("42", "Songs (all 42)"),
            ("42", "Rent - USD 42"),
            ("499", "Pay (Rs. 499)"),
            ("42", "Premium (USD 42)"),
            ("42", "Pay (42 kr)"),
            ("42", "USD 42- USD 50"),
            ("-US$42", "Refund -US$42"),
            ("(42.00)", "Balance (42.00)"),
            ("42.00-", "Balance 42.00-"),
            ("1200.50", "$1,200.50"),
            ("Total 1200", "Total 1\u{202F}200,00 €"),
        ];
        let different = [
            ("42", "142"),
            ("42", "42.50"),
            ("42", "1.42"),
            ("42", "42.000"),
            ("42", "420"),
            ("42", "Balance -42"),
            ("42.00", "-$42.00"),
            ("$42.00", "Refund -$42.00"),
            ("42", "- $42"),
            ("42", "Coffee\n\u{2212} 42,00 €"),
            ("42", "Balance: - 42"),
            ("42", "-€ 42"),
            ("42", "-฿42"),
            ("42", "-US$42"),
            ("42", "-USD 42"),
            ("42", "-USD $42"),
            ("42", "-R$ 42,00"),
            ("42", "\u{2212}CHF\u{A0}42.00"),
            ("42", "-Rs. 42"),
            ("42", "-RM42.00"),
            ("42", "(USD 42.00)"),
            ("42", "(42 zł)"),
            ("42", "42.00 USD-"),
            ("42", "(৳42)"),
            ("42", "42 ֏-"),
            ("42", "(42.00)"),
            ("$42", "Balance ($42)"),
            ("42", "42.00-"),
            ("Total 42.00", "Total 42.00- EUR"),
            ("1200", "1,200"),
            ("1200", "1,200.50"),
            ("1200.50", "-$1,200.50"),
            ("1200.50", "11,200.50"),
            ("12", "Seat B12"),
            ("50", ".50"),
            ("42.00", "Bill 42"),
            ("42.00", "1,042.00"),
            ("1,2", "1,200"),
            ("200.00", "1,200.00"),
            ("Total 10", "Total 100"),
            ("Total 1", "Total 1\u{202F}200,00 €"),
            ("200", "CHF 1’200"),
            ("৪২", "৪২০"),
        ];
        for (sought, label) in same {
            assert!(Phrase::new(sought).is_in(label), "{sought} in {label}");
        }
        for (sought, label) in different {
            assert!(!Phrase::new(sought).is_in(label), "{sought} in {label}");
        }
    }

    #[test]
    fn a_value_also_ends_where_a_word_ends() {
        for (sought, label, is_in) in [
            ("Ann", "Joanna Smith", false),
            ("Ann", "Annette", false),
            ("Ann", "Annette and Ann Lee", true),
            ("Room 1", "Room 1A", false),
            ("INV-100", "INV-100-2", false),
            ("ann@example.org", "ann@example.org.uk", false),
            ("Ann", "Paid to Ann. Thank you", true),
            ("42", "42.00 due", true),
            ("42", "42원", true),
            ("张三", "张三的账单", true),
        ] {
            let phrase = Phrase::new(sought).ending_a_word(true);
            assert_eq!(phrase.is_in(label), is_in, "{sought} in {label}");
        }
    }

    #[test]
    fn it_is_found_where_it_stands_before_folding() {
        for (label, sought, shown) in [
            ("I accept  the\nTerms of Use.", "terms OF use", "Terms of Use"),
            ("Determs and Terms", "terms", "Terms"),
            ("Große Straße 5", "strasse", "Straße"),
            ("同意《用户协议》", "用户协议", "用户协议"),
            ("\u{2066}Ada\u{2069} 📷 Don’t", "don't", "Don’t"),
        ] {
            assert_eq!(Phrase::new(sought).find(label).map(|bytes| &label[bytes]), Some(shown));
        }
    }
}
