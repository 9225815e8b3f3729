//! Whether one element fits a selector, and how well.

use super::{MatchMode, Pattern, Selector};
use crate::{Element, Rect, text};

/// How closely a label fits; better fits sort first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Exact,
    Partial,
    Words,
}

impl Selector {
    /// How well `element` fits, leaving aside `checked`, `index` and its place among others.
    pub(super) fn fit(&self, element: Element<'_>) -> Option<Fit> {
        let holds =
            |key, test: &dyn Fn(&str) -> bool| self.field(key).is_none_or(|v| test(v.trim()));
        let attributes_hold = self.bounds.is_none_or(|bounds| bounds == element.bounds)
            && holds("view_id", &|id| {
                id == element.view_id.trim() || id == element.short_view_id().trim()
            })
            && holds("class_name", &|class| names_class(class, &element.class_name))
            && self.enabled.is_none_or(|enabled| enabled == element.is_usable());
        if !attributes_hold {
            return None;
        }
        let by_text = self.text.as_ref().map_or(Some(Fit::Exact), |pattern| {
            names(element).filter_map(|name| pattern.fit(name, self.mode)).min()
        })?;
        let by_description =
            self.content_description.as_ref().map_or(Some(Fit::Exact), |pattern| {
                pattern.fit(&element.content_description, self.mode)
            })?;
        Some(by_text.max(by_description))
    }
}

impl Element<'_> {
    /// Whether both it and the control that would take its touch are enabled.
    pub fn is_usable(self) -> bool {
        self.enabled && self.control().is_none_or(|control| control.enabled)
    }
}

/// The texts that `text` is sought in. A field is also known by its hint and its description.
pub(super) fn names(element: Element<'_>) -> impl Iterator<Item = &str> {
    let node = element.node();
    let of_field = [node.hint.as_deref().unwrap_or_default(), &node.content_description];
    std::iter::once(node.label()).chain(of_field.into_iter().filter(|_| node.is_editable()))
}

fn names_class(given: &str, class_name: &str) -> bool {
    let after_dots = class_name.match_indices('.').map(|(dot, _)| &class_name[dot + 1..]);
    std::iter::once(class_name).chain(after_dots).any(|name| name.eq_ignore_ascii_case(given))
}

impl Pattern {
    fn fit(&self, label: &str, mode: MatchMode) -> Option<Fit> {
        if label.is_empty() {
            return None;
        }
        let folded = text::fold(label);
        match self {
            Self::Regex(regex) => {
                (regex.is_match(label) || regex.is_match(&folded)).then_some(Fit::Exact)
            }
            Self::Folded(sought) if sought.is_empty() => None,
            Self::Folded(sought) if folded == *sought => Some(Fit::Exact),
            Self::Folded(_) if mode == MatchMode::Exact => None,
            Self::Folded(sought) if folded.contains(sought) => Some(Fit::Partial),
            Self::Folded(sought) if mode == MatchMode::Semantic => {
                let (present, wanted) = (text::words(label), text::words(sought));
                let all_present = wanted.iter().all(|word| present.contains(word));
                (all_present && !wanted.is_empty()).then_some(Fit::Words)
            }
            Self::Folded(_) => None,
        }
    }
}

/// How far `candidate` is from `anchor`, if it stands to it as the `relation` key says.
pub(super) fn distance(relation: &str, candidate: Rect, anchor: Rect) -> Option<i64> {
    let gap = |from: i32, to: i32| i64::from(to) - i64::from(from);
    let across = gap(anchor.right, candidate.left).max(gap(candidate.right, anchor.left));
    let down = gap(anchor.bottom, candidate.top).max(gap(candidate.bottom, anchor.top));
    let (same_column, same_line) = (across < 0, down < 0);
    let center = candidate.center();
    let stands_so = match relation {
        "below" => same_column && center.y >= anchor.bottom,
        "above" => same_column && center.y < anchor.top,
        "left_of" => same_line && center.x < anchor.left,
        "right_of" => same_line && center.x >= anchor.right,
        _ => same_column || same_line,
    };
    // In a list, a row's own button is nearer than the next row's, however wide the row is.
    let other_line = if relation == "near" && !same_line { 1 << 33 } else { 0 };
    let empty = candidate.is_empty() || anchor.is_empty();
    (stands_so && !empty).then_some(other_line + across.max(down).max(0))
}
