//! A row that is labelled as a total, and has the sum of other rows, would pay them twice.

use std::collections::HashMap;

use tapline_device::text::words;
use tapline_model::number::{DecimalMark, Number};
use tapline_workbook::Value as Stored;

use super::Rows;
use super::table::Line;

const LABELS: [&str; 6] = ["total", "totals", "subtotal", "sum", "summe", "gesamt"];
const QUALIFIERS: [&str; 2] = ["grand", "sub"];
/// The share of a total that rounding may explain. Without a bound, 3 would be the sum of 1 and 1.
const MAX_ROUNDING: f64 = 0.05;
/// The share by which an exact sum may be off in floating point.
const MAX_FLOAT_ERROR: f64 = 1e-11;

/// The rows that are totals, by number, each with the side on which its terms are.
pub(super) struct Totals(HashMap<u32, Side>);

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Above,
    Below,
}

#[derive(Clone, Copy, PartialEq)]
enum Label {
    /// The row's first text is a label and no more, such as `Grand total`.
    Alone,
    /// Its first text says what it is the total of, as `May total` and `Total for May` do.
    Qualified,
    /// A label is among its words, as in `Total due`, but also in `Total Energies` or `lump sum`.
    Mentioned,
}

impl Totals {
    pub(super) fn find(rows: &Rows) -> Self {
        let mut totals = Self(HashMap::new());
        let lines = rows.table.lines.iter().chain(&rows.skipped);
        let mut lines: Vec<_> = lines.map(|line| (line, label_of(line))).collect();
        if lines.iter().all(|(_, label)| label.is_none()) {
            return totals;
        }
        lines.sort_by_key(|(line, _)| line.number);
        for side in [Side::Above, Side::Below] {
            for mark in [DecimalMark::Dot, DecimalMark::Comma] {
                // `SUM` counts hidden rows, even those that the batch skips. `SUBTOTAL` may not.
                totals.scan(rows, lines.iter(), side, mark);
                if !rows.hidden.is_empty() {
                    totals.scan(rows, lines.iter().filter(|(it, _)| !it.is_hidden), side, mark);
                }
            }
            lines.reverse();
        }
        totals
    }

    /// Notes each of `lines` that is the total of some that come before it.
    fn scan<'a>(
        &mut self,
        rows: &Rows,
        lines: impl Iterator<Item = &'a (&'a Line, Option<Label>)>,
        side: Side,
        mark: DecimalMark,
    ) {
        let last = rows.table.lines.last().map(|line| line.number);
        // The sums of all rows, of those that are no totals, and of those since the latest total.
        let [mut all, mut items, mut group] = <[Sums; 3]>::default();
        for &(line, label) in lines {
            let amounts = amounts_in(line, mark);
            let is_last = side == Side::Above && Some(line.number) == last;
            let is_total_of = |sums: &Sums| {
                let has_terms = |amount: &Amount, least: usize| {
                    sums.terms_of(amount, MAX_FLOAT_ERROR) >= Some(least)
                };
                let sums_a_parameter = |least: usize| {
                    let mut used = amounts.iter().filter(|it| rows.columns.is_parameter(it.column));
                    used.any(|it| has_terms(it, least))
                };
                match label {
                    // A total is expected here, so any label and any sum will do.
                    Some(_) if is_last => {
                        amounts.iter().any(|it| sums.terms_of(it, MAX_ROUNDING).is_some())
                    }
                    None | Some(Label::Mentioned) => false,
                    Some(Label::Qualified) => sums_a_parameter(2),
                    // Neighbours often share one number, so a total of one row must repeat all.
                    Some(Label::Alone) => {
                        sums_a_parameter(2)
                            || sums_a_parameter(1) && amounts.iter().all(|it| has_terms(it, 1))
                    }
                }
            };
            let is_total = [&all, &items, &group].into_iter().any(is_total_of);
            if is_total {
                self.0.entry(line.number).or_insert(side);
            }
            let is_item = !is_total && label != Some(Label::Alone);
            all.add(&amounts, is_item);
            if is_item {
                items.add(&amounts, is_item);
                group.add(&amounts, is_item);
            } else {
                group = Sums::default();
            }
        }
    }

    /// The fault of a row that is a total. It continues "row N".
    pub(super) fn fault(&self, line: &Line) -> Option<String> {
        let side = match self.0.get(&line.number)? {
            Side::Above => "above",
            Side::Below => "below",
        };
        Some(format!(
            " is the total of the rows {side} it; remove it, or move it if it is no total"
        ))
    }
}

fn label_of(line: &Line) -> Option<Label> {
    let is_label = |word: &String| LABELS.contains(&word.as_str());
    let mut texts = line.cells().filter(|cell| cell.contains(char::is_alphabetic)).map(words);
    let first = texts.next()?;
    if !first.iter().any(is_label) {
        texts.flatten().any(|word| is_label(&word)).then_some(Label::Mentioned)
    } else if first.iter().all(|word| is_label(word) || QUALIFIERS.contains(&word.as_str())) {
        Some(Label::Alone)
    } else if first.last().is_some_and(|word| word.contains("total") && is_label(word))
        || matches!(&first[..], [label, next, ..] if is_label(label) && next == "for")
    {
        Some(Label::Qualified)
    } else {
        Some(Label::Mentioned)
    }
}

/// A cell's number, and how far rounding may have moved it.
struct Amount {
    column: usize,
    value: f64,
    rounding: f64,
}

/// A number that could have either decimal mark is read with `mark`.
fn amounts_in(line: &Line, mark: DecimalMark) -> Vec<Amount> {
    let amount = |(column, text): (usize, &str)| {
        let shown = Number::parse_with(text, mark).or_else(|_| Number::parse(text)).ok();
        let value = match line.stored(column) {
            Stored::Number(stored) => stored,
            _ => shown.as_ref()?.to_f64(),
        };
        let fraction = shown.as_ref().and_then(|number| number.as_str().split_once('.'));
        let decimals = fraction.map_or(0, |(_, digits)| digits.len());
        Some(Amount { column, value, rounding: 0.5 / 10f64.powi(decimals as i32) })
    };
    line.cells().enumerate().filter_map(amount).collect()
}

/// The running sum of each column.
#[derive(Default)]
struct Sums(Vec<Sum>);

#[derive(Clone, Default)]
struct Sum {
    value: f64,
    rounding: f64,
    /// How many of its terms are not totals themselves.
    terms: usize,
}

impl Sums {
    fn add(&mut self, amounts: &[Amount], is_item: bool) {
        for amount in amounts {
            self.0.resize(self.0.len().max(amount.column + 1), Sum::default());
            let sum = &mut self.0[amount.column];
            sum.value += amount.value;
            sum.rounding += amount.rounding;
            sum.terms += usize::from(is_item);
        }
    }

    /// How many terms `total` has, if it is the sum of its column, give or take that `share` of it.
    fn terms_of(&self, total: &Amount, share: f64) -> Option<usize> {
        let sum = self.0.get(total.column)?;
        let allowed = (sum.rounding + total.rounding).min(total.value.abs() * share);
        (total.value != 0.0 && (total.value - sum.value).abs() <= allowed).then_some(sum.terms)
    }
}
