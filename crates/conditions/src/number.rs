//! Numbers as workflows and screens write them.

use std::cmp::Ordering;

/// A finite number. Whole ones stay exact, so that two long account numbers never pass as equal.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Number {
    whole: Option<i128>,
    pub(crate) value: f64,
}

impl Number {
    /// Separators and units are refused: `1,234` is two different numbers in two countries.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let text = text.trim().replace('\u{2212}', "-");
        let value = text.parse().ok().filter(|value: &f64| value.is_finite())?;
        Some(Self { whole: text.parse().ok(), value })
    }

    pub(crate) fn compare(self, other: Self) -> Ordering {
        match (self.whole, other.whole) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => self.value.partial_cmp(&other.value).unwrap_or(Ordering::Equal),
        }
    }
}

/// Whether an ordering satisfies an operator.
pub(crate) type Operator = fn(Ordering) -> bool;

pub(crate) fn operator(text: &str) -> Option<Operator> {
    Some(match text.trim().to_ascii_lowercase().as_str() {
        "<" | "lt" => Ordering::is_lt,
        "<=" | "le" | "lte" => Ordering::is_le,
        "==" | "=" | "eq" => Ordering::is_eq,
        "!=" | "ne" => Ordering::is_ne,
        ">=" | "ge" | "gte" => Ordering::is_ge,
        ">" | "gt" => Ordering::is_gt,
        _ => return None,
    })
}
