//! How an app wants a number.

use crate::number::{DecimalMark, Number};

/// A format such as `0.00`, `0,##` or `#,##0.00`. The default keeps a number's own decimals.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct NumberFormat {
    /// What parts the decimals from the whole number.
    pub mark: DecimalMark,
    /// What parts the thousands.
    separator: Option<char>,
    /// The fewest and the most decimals.
    pub decimals: Option<(usize, usize)>,
}

impl Default for NumberFormat {
    fn default() -> Self {
        Self { mark: DecimalMark::Dot, separator: None, decimals: None }
    }
}

impl NumberFormat {
    pub(super) fn parse(format: &str) -> Option<Self> {
        let (grouping, fraction) = format.split_once('0')?;
        let separator = match grouping.chars().collect::<Vec<_>>()[..] {
            [] => None,
            ['#', separator @ (',' | '.' | ' ' | '\''), '#', '#'] => Some(separator),
            _ => return None,
        };
        let (mark, places) = match fraction.split_at_checked(1) {
            None if !fraction.is_empty() => return None,
            None if separator == Some('.') => (DecimalMark::Comma, ""),
            None => (DecimalMark::Dot, ""),
            Some((".", places)) if separator != Some('.') => (DecimalMark::Dot, places),
            Some((",", places)) if separator != Some(',') => (DecimalMark::Comma, places),
            Some(_) => return None,
        };
        let optional = places.trim_start_matches('0');
        if optional.chars().any(|c| c != '#') || places.is_empty() && !fraction.is_empty() {
            return None;
        }
        let decimals = Some((places.len() - optional.len(), places.len()));
        Some(Self { mark, separator, decimals })
    }

    /// `number` in this format, unless that would round it.
    pub fn write(&self, number: &Number) -> Option<String> {
        let (whole, written) = number.digits();
        let significant = written.trim_end_matches('0');
        let (fewest, most) = self.decimals.unwrap_or((written.len(), written.len()));
        if significant.len() > most {
            return None;
        }

        let mut text = String::from(if number.is_negative() { "-" } else { "" });
        for (place, digit) in whole.chars().enumerate() {
            if place > 0 && (whole.len() - place).is_multiple_of(3) {
                text.extend(self.separator);
            }
            text.push(digit);
        }
        if fewest > 0 || !significant.is_empty() {
            text.push(if self.mark == DecimalMark::Dot { '.' } else { ',' });
            text.push_str(significant);
            text.push_str(&"0".repeat(fewest.saturating_sub(significant.len())));
        }
        Some(text)
    }

    pub(super) fn fits(&self, text: &str) -> bool {
        let number = Number::parse_with(text, self.mark).ok();
        number.and_then(|number| self.write(&number)).is_some_and(|written| written == text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_written_in_the_format_and_never_rounded() {
        for (format, plain, written) in [
            ("0.00", "42.5", Some("42.50")),
            ("0.00", "42.500", Some("42.50")),
            ("0.00", "42.505", None),
            ("0.00", "-0.0", Some("0.00")),
            ("0", "7.0", Some("7")),
            ("0", "7.5", None),
            ("0,0##", "-1234.25", Some("-1234,25")),
            ("0.##", "3.00", Some("3")),
            ("#,##0.00", "1234567.8", Some("1,234,567.80")),
            ("#.##0,00", "123456", Some("123.456,00")),
            ("#.##0", "1234", Some("1.234")),
            ("# ##0,00", "999", Some("999,00")),
        ] {
            let format = NumberFormat::parse(format).unwrap();
            let found = format.write(&Number::parse_plain(plain).unwrap());
            assert_eq!(found.as_deref(), written, "{plain}");
            assert!(written.is_none_or(|written| format.fits(written)), "{plain}");
        }
    }

    #[test]
    fn other_formats_are_refused() {
        for format in ["", "#", "00", "0.", "0.#0", "#,##0,00", "0é", "$0.00", "0%"] {
            assert_eq!(NumberFormat::parse(format), None, "{format}");
        }
    }
}
