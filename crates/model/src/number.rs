//! Numbers as screens and people write them, in any country's spelling.
//!
//! ```
//! use tapline_model::number::{DecimalMark, Number};
//!
//! assert_eq!(Number::parse("$1,234.50")?.as_str(), "1234.50");
//! assert_eq!(Number::parse("-42,50 €")?.to_f64(), -42.5);
//!
//! // This is 1234 in London and 1.234 in Berlin, so the caller must say which.
//! assert!(Number::parse("1,234").is_err());
//! assert_eq!(Number::parse_with("1,234", DecimalMark::Dot)?.as_str(), "1234");
//! # Ok::<(), tapline_model::number::NumberError>(())
//! ```

mod currency;
mod digits;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;

/// A finite number, with the digits that it was written with.
#[derive(Debug, Clone)]
pub struct Number {
    plain: String,
    value: f64,
}

/// What parts the whole number from its decimals.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DecimalMark {
    /// As in `1,234.50`.
    Dot,
    /// As in `1.234,50`.
    Comma,
}

/// Why a text was not read as a number. The message is meant to follow the text.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NumberError {
    /// It is not one number with, at most, a sign and a currency.
    #[error("is not a number")]
    NotANumber,
    /// It can be read as either of these two numbers.
    #[error("is ambiguous: it may be {0} or {1}")]
    Ambiguous(String, String),
}

impl Number {
    /// Reads a number that may have grouped digits, a decimal comma, a sign and a currency.
    ///
    /// A [plain](Self::parse_plain) number is never ambiguous, so `1.234` is what it is in JSON.
    pub fn parse(text: &str) -> Result<Self, NumberError> {
        if let Some(number) = Self::parse_plain(text) {
            return Ok(number);
        }
        let text = digits::normalized(text);
        let parts = Parts::of(&text).ok_or(NumberError::NotANumber)?;
        match (parts.read(DecimalMark::Dot), parts.read(DecimalMark::Comma)) {
            (Ok(with_dot), Ok(with_comma)) if with_dot.plain != with_comma.plain => {
                if parts.digits.contains(',') && currency::implies_decimal_dot(parts.before) {
                    Ok(with_dot)
                } else {
                    Err(NumberError::Ambiguous(with_dot.plain, with_comma.plain))
                }
            }
            (Ok(number), _) | (_, Ok(number)) => Ok(number),
            (Err(error), Err(_)) => Err(error),
        }
    }

    /// Like [`parse`](Self::parse), for a text whose decimal mark is known.
    pub fn parse_with(text: &str, mark: DecimalMark) -> Result<Self, NumberError> {
        if mark == DecimalMark::Dot
            && let Some(number) = Self::parse_plain(text)
        {
            return Ok(number);
        }
        Parts::of(&digits::normalized(text)).ok_or(NumberError::NotANumber)?.read(mark)
    }

    /// Reads only a number as programs write it, such as `-12.5` or `1e3`.
    pub fn parse_plain(text: &str) -> Option<Self> {
        let text = text.trim().replace('\u{2212}', "-");
        let value: f64 = text.parse().ok()?;
        if !value.is_finite() {
            return None;
        }
        if text.contains(['e', 'E']) {
            return Some(Self { plain: value.to_string(), value });
        }
        let unsigned = text.trim_start_matches(['+', '-']);
        let (whole, decimals) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        Self::from_digits(text.starts_with('-'), whole, decimals)
    }

    fn from_digits(is_negative: bool, whole: &str, decimals: &str) -> Option<Self> {
        let sign = if is_negative { "-" } else { "" };
        let whole = match whole.trim_start_matches('0') {
            "" => "0",
            significant => significant,
        };
        let point = if decimals.is_empty() { "" } else { "." };
        let plain = format!("{sign}{whole}{point}{decimals}");
        let value: f64 = plain.parse().ok()?;
        value.is_finite().then_some(Self { plain, value })
    }

    /// The number as JSON would spell it, with all the decimals that it had: `-1234.50`.
    pub fn as_str(&self) -> &str {
        &self.plain
    }

    /// The nearest floating-point number.
    pub fn to_f64(&self) -> f64 {
        self.value
    }

    /// Compares all digits, so that two long account numbers never pass as equal.
    pub fn compare(&self, other: &Self) -> Ordering {
        match (self.is_negative(), other.is_negative()) {
            (false, false) => self.magnitude().cmp(&other.magnitude()),
            (true, true) => other.magnitude().cmp(&self.magnitude()),
            (true, false) => Ordering::Less,
            (false, true) => Ordering::Greater,
        }
    }

    /// Whether it is below zero, which `-0.00` is not.
    pub(crate) fn is_negative(&self) -> bool {
        self.plain.starts_with('-') && self.plain.contains(|c| matches!(c, '1'..='9'))
    }

    /// Its whole digits and its decimals, without its sign.
    pub(crate) fn digits(&self) -> (&str, &str) {
        let unsigned = self.plain.trim_start_matches('-');
        unsigned.split_once('.').unwrap_or((unsigned, ""))
    }

    /// Orders numbers by their distance from zero. The whole digits have no leading zeros.
    fn magnitude(&self) -> (usize, &str, &str) {
        let (whole, decimals) = self.digits();
        (whole.len(), whole, decimals.trim_end_matches('0'))
    }
}

/// A text, cut where its digits begin and end.
struct Parts<'a> {
    before: &'a str,
    /// The digits, and the separators between them.
    digits: &'a str,
    after: &'a str,
}

impl<'a> Parts<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let mut start = text.find(|c: char| c.is_ascii_digit())?;
        let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
        // The dot of `$.50` is a decimal mark, but that of `Rs.50` ends the currency.
        if let Some(rest) = text[..start].strip_suffix('.')
            && !rest.ends_with(char::is_alphabetic)
        {
            start -= 1;
        }
        Some(Self { before: &text[..start], digits: &text[start..end], after: &text[end..] })
    }

    fn read(&self, mark: DecimalMark) -> Result<Number, NumberError> {
        let (whole, decimals) = digits::split(self.digits, mark).ok_or(NumberError::NotANumber)?;
        let is_negative = match (signs_in(self.before)?.as_str(), signs_in(self.after)?.as_str()) {
            ("" | "+", "") => false,
            ("-", "") | ("", "-") => true,
            // An accountant's negative amount is in brackets, but so is the count in `Inbox (5)`.
            ("(", ")") if self.before == "(" && self.after == ")" && whole == self.digits => {
                return Err(NumberError::Ambiguous(format!("-{whole}"), whole));
            }
            ("(", ")") => true,
            _ => return Err(NumberError::NotANumber),
        };
        Number::from_digits(is_negative, &whole, decimals).ok_or(NumberError::NotANumber)
    }
}

/// The signs and brackets on one side of the digits. Only a currency may stand there with them.
fn signs_in(side: &str) -> Result<String, NumberError> {
    const SIGNS: [char; 4] = ['+', '-', '(', ')'];
    let word = side.trim_matches(|c| c == ' ' || SIGNS.contains(&c));
    if !word.is_empty() && !tapline_device::text::is_currency_word(word) {
        return Err(NumberError::NotANumber);
    }
    Ok(side.matches(SIGNS).collect())
}
