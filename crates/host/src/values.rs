//! From what a person wrote to the form in which a parameter is typed.

use std::borrow::Cow;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use tapline_model::form::{Form, NumberFormat, ValueKind};
use tapline_model::number::{DecimalMark, Number, NumberError};
use tapline_workbook::Value as Stored;

use crate::rows::dates_in;

/// The order of the parts in a date such as `03/04/26`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DateOrder {
    /// That is 3 April 2026.
    DayMonthYear,
    /// That is 4 March 2026.
    MonthDayYear,
    /// That is 26 April 2003.
    YearMonthDay,
}

/// What is known of how the writer spells numbers and dates.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Spelling {
    pub(crate) decimal_mark: Option<DecimalMark>,
    pub(crate) date_order: Option<DateOrder>,
}

/// Why a text gives no value.
#[derive(Debug)]
pub(crate) struct Unfit {
    /// Words that follow the text.
    pub(crate) reason: String,
    /// The flags that would settle it for a whole file.
    pub(crate) flags: Option<&'static str>,
}

impl<T: Into<String>> From<T> for Unfit {
    fn from(reason: T) -> Self {
        Self { reason: reason.into(), flags: None }
    }
}

/// `text` in `form`. A workbook also tells what is `stored` behind a cell's text.
pub(crate) fn in_form<'a>(
    form: &Form,
    text: &'a str,
    stored: Stored,
    spelling: Spelling,
) -> Result<Cow<'a, str>, Unfit> {
    let format = form.format.as_deref().unwrap_or_default();
    let value: Cow<'_, str> = match form.kind {
        ValueKind::Number => {
            let wanted = form.number_format().unwrap_or_default();
            let number = match stored {
                Stored::Number(stored) => number_in_cell(text, stored, &wanted)?,
                Stored::Date(_) | Stored::LocalDate(_) => return Err("is a date".into()),
                _ => number_in_text(text, spelling.decimal_mark)?,
            };
            let too_long = || format!("has more decimals than the format {format}; round it");
            wanted.write(&number).ok_or_else(too_long)?.into()
        }
        ValueKind::Date => {
            let date = match stored {
                Stored::Date(date) | Stored::LocalDate(date) => date,
                _ => date_in_text(text, spelling.date_order)?,
            };
            let written = form.date_format().and_then(|wanted| wanted.write(date));
            written.ok_or_else(|| format!("is {date}, which {format} cannot tell"))?.into()
        }
        _ => text.into(),
    };
    match form.misfit(&value) {
        Some(misfit) if value == text => Err(misfit.into()),
        Some(misfit) => Err(format!("becomes `{value}`, which {misfit}").into()),
        None => Ok(value),
    }
}

fn has_exponent(text: &str) -> bool {
    text.contains(['e', 'E']) && Number::parse_plain(text).is_some()
}

pub(crate) fn number_in_text(text: &str, mark: Option<DecimalMark>) -> Result<Number, Unfit> {
    if has_exponent(text) {
        return Err("has an exponent, and may have lost digits; write it in full".into());
    }
    let read = |mark| Number::parse_with(text, mark);
    let number = match mark {
        Some(mark) => read(mark),
        // A program means a decimal by `1.234`, but a person in Berlin does not.
        None => match (read(DecimalMark::Dot), read(DecimalMark::Comma)) {
            (Ok(one), Ok(other)) if text.contains('.') && one.compare(&other).is_ne() => {
                Err(NumberError::Ambiguous(one.as_str().into(), other.as_str().into()))
            }
            _ => Number::parse(text),
        },
    };
    number.map_err(|error| match &error {
        NumberError::Ambiguous(one, other) => {
            // A fourth decimal cannot be taken for a group of thousands.
            let clear = |it: &str| if it.contains('.') { format!("{it}0") } else { it.to_owned() };
            let reason = format!("{error}; write {} or {}", clear(one), clear(other));
            let flags = text.contains(['.', ',']).then_some("--decimal dot or --decimal comma");
            Unfit { reason, flags }
        }
        _ if Number::parse(text).is_ok() => "has another decimal mark than --decimal says".into(),
        _ => error.to_string().into(),
    })
}

/// The number that a cell shows. Its text may have either decimal mark, and what is `stored` tells
/// which.
pub(crate) fn shown_number(text: &str, stored: f64) -> Option<Number> {
    if has_exponent(text) {
        return None;
    }
    let marks = [DecimalMark::Dot, DecimalMark::Comma];
    let readings = marks.into_iter().filter_map(|mark| Number::parse_with(text, mark).ok());
    let distance = |number: &Number| (number.to_f64() - stored).abs();
    readings.min_by(|left, right| distance(left).total_cmp(&distance(right)))
}

/// `stored` without the noise past its fifteenth digit.
pub(crate) fn stored_number(stored: f64) -> Option<Number> {
    Number::parse_plain(&format!("{stored:.14e}"))
}

/// The number as it is shown, unless that hides decimals which the app would take.
fn number_in_cell(text: &str, stored: f64, wanted: &NumberFormat) -> Result<Number, Unfit> {
    let not_a_number = || Unfit::from(NumberError::NotANumber.to_string());
    let exact = stored_number(stored).ok_or_else(not_a_number)?;
    if text.contains('%') {
        return Err(format!("is a percentage of {}; show it as a number", exact.as_str()).into());
    }
    let Some(shown) = shown_number(text, stored) else { return Ok(exact) };

    let shown_decimals = shown.as_str().split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let decimals = wanted.decimals.map_or(0, |(_, most)| most).max(shown_decimals);
    let half_a_digit = 0.5 / 10f64.powi(decimals as i32);
    let noise = stored.abs() / 1e14;
    if (shown.to_f64() - stored).abs() > half_a_digit + noise {
        let reason = format!("is shown for {}; show that in full, or round it", exact.as_str());
        return Err(reason.into());
    }
    Ok(shown)
}

fn date_in_text(text: &str, order: Option<DateOrder>) -> Result<Date, Unfit> {
    let mut dates = dates_in(text, order);
    dates.sort_unstable();
    dates.dedup();
    match dates[..] {
        [date] => Ok(date),
        [] if dates_in(text, None).is_empty() => {
            Err("is not a date; write it as YYYY-MM-DD".into())
        }
        [] => Err("is not a date in the order that --date-order says".into()),
        _ => {
            let dates: Vec<_> = dates.iter().map(Date::to_string).collect();
            let reason = format!("is ambiguous; write {}", dates.join(" or "));
            Err(Unfit { reason, flags: Some("--date-order dmy, mdy or ymd") })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(kind: ValueKind, format: &str, text: &str, stored: Stored, how: Spelling) -> String {
        let mut form = Form::default();
        form.kind = kind;
        form.format = Some(format.to_owned()).filter(|format| !format.is_empty());
        in_form(&form, text, stored, how).map_or_else(|unfit| unfit.reason, String::from)
    }

    #[test]
    fn a_written_number_is_read_only_if_it_has_one_meaning() {
        let ambiguous = "is ambiguous: it may be 1234 or 1.234; write 1234 or 1.2340";
        for (text, mark, outcome) in [
            ("42,50", None, "42.50"),
            ("1 087,5 €", None, "1087.50"),
            ("$1,234", None, "1234.00"),
            ("1,234", None, ambiguous),
            ("1.500", None, "is ambiguous: it may be 1.500 or 1500; write 1.5000 or 1500"),
            ("1.5000", None, "1.50"),
            ("1.500", Some(DecimalMark::Comma), "1500.00"),
            ("1,234", Some(DecimalMark::Dot), "1234.00"),
            ("42.50", Some(DecimalMark::Comma), "has another decimal mark than --decimal says"),
            ("0.125", None, "has more decimals than the format 0.00; round it"),
            ("4.1E+11", None, "has an exponent, and may have lost digits; write it in full"),
            ("ten", None, "is not a number"),
        ] {
            let spelling = Spelling { decimal_mark: mark, date_order: None };
            assert_eq!(read(ValueKind::Number, "0.00", text, Stored::Text, spelling), outcome);
        }
    }

    #[test]
    fn a_cell_s_stored_number_settles_its_text() {
        for (text, stored, outcome) in [
            ("1,234", 1234.0, "1234.00"),
            ("1.234", 1234.0, "1234.00"),
            ("33,33 €", 100.0 / 3.0, "33.33"),
            ("1.01", 1.005, "1.01"),
            ("(5)", -5.0, "-5.00"),
            ("4.00E+11", 400_012_345_678.0, "400012345678.00"),
            ("1,235", 1234.56, "is shown for 1234.56; show that in full, or round it"),
            ("5.00", -5.0, "is shown for -5; show that in full, or round it"),
            ("5%", 0.05, "is a percentage of 0.05; show it as a number"),
        ] {
            let stored = Stored::Number(stored);
            assert_eq!(read(ValueKind::Number, "0.00", text, stored, Spelling::default()), outcome);
        }
    }

    #[test]
    fn a_written_date_is_read_only_if_it_has_one_meaning() {
        for (text, order, outcome) in [
            ("2026-04-03", None, "03.04.2026"),
            ("2026-04-03", Some(DateOrder::MonthDayYear), "03.04.2026"),
            ("2026-04-03 00:00:00", None, "03.04.2026"),
            ("25/12/2026", None, "25.12.2026"),
            ("04/04/2026", None, "04.04.2026"),
            ("April 3, 2026", Some(DateOrder::DayMonthYear), "03.04.2026"),
            ("3-Apr-26", None, "03.04.2026"),
            ("3 avril 2026", None, "03.04.2026"),
            ("03/04/2026", None, "is ambiguous; write 2026-03-04 or 2026-04-03"),
            ("03/04/2026", Some(DateOrder::MonthDayYear), "04.03.2026"),
            ("25/12/26", None, "is ambiguous; write 2025-12-26 or 2026-12-25"),
            ("25/12/26", Some(DateOrder::DayMonthYear), "25.12.2026"),
            (
                "25/12/2026",
                Some(DateOrder::MonthDayYear),
                "is not a date in the order that --date-order says",
            ),
            ("2026-02-30", None, "is not a date; write it as YYYY-MM-DD"),
            ("46115", None, "is not a date; write it as YYYY-MM-DD"),
        ] {
            let spelling = Spelling { decimal_mark: None, date_order: order };
            assert_eq!(read(ValueKind::Date, "DD.MM.YYYY", text, Stored::Text, spelling), outcome);
        }
    }
}
