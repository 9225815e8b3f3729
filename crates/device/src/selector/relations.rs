//! Placing an element by another one's text.

use super::fields::Test;
use super::matching::has_view_id;
use super::reach::Ray;
use super::rows::{Row, is_under_another_label};
use super::{Selector, SelectorField};
use crate::{Element, Rect, Scene, text};

/// One of a selector's relations, with the elements that bear its text.
pub(super) struct Relation<'a> {
    key: &'static str,
    anchors: Vec<Anchor<'a>>,
    /// Whether the selector names what it seeks by more than its class.
    is_named: bool,
}

struct Anchor<'a> {
    element: Element<'a>,
    scope: Scope<'a>,
}

/// Where a relation to an anchor may reach.
enum Scope<'a> {
    Anywhere,
    Row(Row<'a>),
    Inside(Option<Element<'a>>),
}

impl Selector {
    /// Its relations on `scene`, where `matches` are the elements that fit its other fields.
    pub(super) fn relations<'a>(
        &self,
        scene: &'a Scene,
        matches: &[Element<'a>],
    ) -> Vec<Relation<'a>> {
        let given = self.fields().filter(|(key, _)| Self::RELATION_KEYS.contains(key));
        let is_named = self.is_named();
        let relation =
            |(key, label)| Relation { key, anchors: anchors(key, label, scene, matches), is_named };
        given.map(relation).collect()
    }
}

fn anchors<'a>(
    key: &str,
    label: &str,
    scene: &'a Scene,
    matches: &[Element<'a>],
) -> Vec<Anchor<'a>> {
    let folded = text::fold(label);
    let bears_it = |element: &Element<'_>| {
        let has_id = key == "within" && has_view_id(*element, label);
        has_id || element.is_labelled() && text::fold(element.label()) == folded
    };
    let scope = |element| match key {
        "within" => Scope::Inside(container_of(element, matches)),
        _ => {
            Row::of(element).filter(|row| row.confines(matches)).map_or(Scope::Anywhere, Scope::Row)
        }
    };
    let seen = scene.elements().filter(bears_it).filter(|element| !element.is_obscured());
    seen.map(|element| Anchor { element, scope: scope(element) }).collect()
}

impl<'a> Relation<'a> {
    /// How far `element` is from the nearest anchor to which it stands in this relation.
    pub(super) fn distance_of(&self, element: Element<'a>) -> Option<i64> {
        self.anchors.iter().filter_map(|anchor| self.distance_from(anchor, element)).min()
    }

    fn distance_from(&self, anchor: &Anchor<'a>, element: Element<'a>) -> Option<i64> {
        let is_inside = match anchor.scope {
            Scope::Anywhere => true,
            Scope::Inside(container) => container.is_some_and(|it| it.holds(element)),
            // A selector for another row, or for its label, cannot mean anything in this one.
            Scope::Row(row) => {
                row.element().holds(element)
                    || row.is_neighbour(element)
                    || self.is_named && row.is_neighbours_label(element)
            }
        };
        if !is_inside {
            return None;
        }
        self.gap(anchor, element).filter(|_| !is_under_another_label(anchor.element, element))
    }

    /// The distance by their places alone, whichever rows they are in.
    fn gap(&self, anchor: &Anchor<'a>, element: Element<'a>) -> Option<i64> {
        match self.key {
            _ if anchor.element == element => None,
            "within" => Some(0),
            key => distance(key, element.bounds, anchor.element.bounds),
        }
    }

    pub(super) fn has_anchor(&self) -> bool {
        !self.anchors.is_empty()
    }

    /// The ways in which it leads along a list that shows these `candidates`.
    pub(super) fn rays(&self, candidates: &[Element<'a>], is_sideways: bool) -> Vec<Ray<'a>> {
        let ways: &[bool] = match (self.key, is_sideways) {
            ("above" | "below", true) | ("left_of" | "right_of", false) => &[],
            ("above", _) => &[false],
            ("below" | "within", _) => &[true],
            _ => &[false, true],
        };
        let mut rays = Vec::new();
        for anchor in &self.anchors {
            rays.extend(ways.iter().map(|&is_forward| Ray {
                key: self.key,
                anchor: anchor.element,
                is_forward,
                ends: self.is_seen_to_end(anchor, candidates, is_forward),
            }));
        }
        rays
    }

    fn is_seen_to_end(
        &self,
        anchor: &Anchor<'a>,
        candidates: &[Element<'a>],
        is_forward: bool,
    ) -> bool {
        let in_line = candidates.iter().copied().filter(|it| self.gap(anchor, *it).is_some());
        let (reached, missed): (Vec<_>, Vec<_>) =
            in_line.partition(|it| self.distance_from(anchor, *it).is_some());
        let is_that_way =
            |it: &Element<'_>| (it.position() > anchor.element.position()) == is_forward;
        let has_next =
            |it: Element<'a>| it.parent().and_then(|all| all.children().last()) != Some(it);
        match anchor.scope {
            Scope::Row(_) if reached.is_empty() => !missed.is_empty(),
            Scope::Row(row) => reached.iter().all(|it| row.element().holds(*it)),
            Scope::Inside(Some(container)) if has_next(container) => true,
            _ => missed.iter().any(is_that_way),
        }
    }
}

/// The smallest part of the screen that holds `label` and one of the `matches`. The search ends at
/// the label's own row or card, and never takes in a whole list or page.
fn container_of<'a>(label: Element<'a>, matches: &[Element<'a>]) -> Option<Element<'a>> {
    let row = Row::of(label).map(Row::element);
    for outer in label.lineage() {
        let is_too_large = outer.is_page() && outer != label && Some(outer) != row;
        if is_too_large {
            return None;
        } else if matches.iter().any(|found| *found != label && outer.holds(*found)) {
            return Some(outer);
        }
        let is_item = outer.parent().is_some_and(|list| list.scrollable);
        if Some(outer) == row || outer != label && (is_item || outer.takes_touches()) {
            return None;
        }
    }
    None
}

/// How far `candidate` is from `anchor`, if it stands to it as the `relation` key says.
pub(super) fn distance(relation: &str, candidate: Rect, anchor: Rect) -> Option<i64> {
    let Test::Beside(stands_so) = SelectorField::find(relation)?.test else { return None };
    if candidate.is_empty() || anchor.is_empty() || !stands_so(candidate, anchor) {
        return None;
    }
    let (across, down) = (gap_across(candidate, anchor), gap_down(candidate, anchor));
    // In a list, a row's own button is nearer than the next row's, however wide the row is.
    let other_line = if relation == "near" && down >= 0 { 1 << 33 } else { 0 };
    Some(other_line + across.max(down).max(0))
}

/// It is negative if the two share a column.
fn gap_across(one: Rect, other: Rect) -> i64 {
    gap(other.right, one.left).max(gap(one.right, other.left))
}

/// It is negative if the two share a line.
fn gap_down(one: Rect, other: Rect) -> i64 {
    gap(other.bottom, one.top).max(gap(one.bottom, other.top))
}

fn gap(from: i32, to: i32) -> i64 {
    i64::from(to) - i64::from(from)
}

pub(super) fn is_below(candidate: Rect, anchor: Rect) -> bool {
    gap_across(candidate, anchor) < 0 && candidate.center().y >= anchor.bottom
}

pub(super) fn is_above(candidate: Rect, anchor: Rect) -> bool {
    gap_across(candidate, anchor) < 0 && candidate.center().y < anchor.top
}

pub(super) fn is_left(candidate: Rect, anchor: Rect) -> bool {
    gap_down(candidate, anchor) < 0 && candidate.center().x < anchor.left
}

pub(super) fn is_right(candidate: Rect, anchor: Rect) -> bool {
    gap_down(candidate, anchor) < 0 && candidate.center().x >= anchor.right
}

pub(super) fn is_near(candidate: Rect, anchor: Rect) -> bool {
    gap_across(candidate, anchor) < 0 || gap_down(candidate, anchor) < 0
}
