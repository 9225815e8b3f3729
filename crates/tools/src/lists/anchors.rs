//! Telling whether a selector has missed rows because its anchor was on another page.

use std::collections::BTreeMap;
use std::ops::Range;

use tapline_device::{Element, Selector};

use super::axis::{Axis, Span};

/// What the pages so far have shown of a selector's relations. Places count from the first page.
#[derive(Default)]
pub(super) struct Anchors {
    /// How many pixels the list has moved since the first page.
    offset: i64,
    /// The parts of the list that were read with every anchor in view.
    judged: Vec<Range<i64>>,
    /// The labels that might have matched, on the pages that lacked an anchor.
    candidates: Vec<Span>,
    /// The middle of the last page, if it lacked an anchor. No label before that is read later.
    passed: Option<i64>,
    /// Each relation's key and whether it leads forward, with where it leads from.
    rays: BTreeMap<(&'static str, bool), Ray>,
}

struct Ray {
    from: i64,
    ends: bool,
}

impl Anchors {
    /// Takes in the page to which `list` has moved by `shift` pixels.
    pub(super) fn add(&mut self, selector: &Selector, list: Element<'_>, axis: Axis, shift: i64) {
        let Some(reach) = selector.reach(list, axis.is_sideways()) else { return };
        self.offset += shift;
        let offset = self.offset;
        let place = |element: Element<'_>| axis.span(element.area()).moved(offset);
        let page = axis.span(list.visible_bounds()).moved(offset);
        if reach.has_anchors {
            self.judged.push(self.passed.take().unwrap_or(page.start).max(page.start)..page.end);
        } else {
            let labels = reach.candidates.into_iter().filter(|it| it.is_labelled());
            self.candidates.extend(labels.map(place));
            self.passed = Some(page.start.midpoint(page.end));
        }
        for seen in reach.rays {
            let from = place(seen.anchor).start;
            let ray = self.rays.entry((seen.key, seen.is_forward));
            let ray = ray.or_insert(Ray { from, ends: false });
            ray.from = if seen.is_forward { ray.from.min(from) } else { ray.from.max(from) };
            ray.ends |= seen.ends;
        }
    }

    /// Whether a label that might match was never read with its anchors in view.
    pub(super) fn may_have_missed_rows(&self) -> bool {
        let is_judged = |label: &Span| {
            self.judged.iter().any(|part| label.end > part.start && label.start < part.end)
        };
        let mut unjudged = self.candidates.iter().filter(|label| !is_judged(label));
        self.offset != 0 && unjudged.any(|label| self.may_reach(label.start))
    }

    /// Whether every relation leads towards `place`, and one of them was not seen to end.
    fn may_reach(&self, place: i64) -> bool {
        let towards = self.rays.iter().filter(|((_, forward), ray)| *forward == (place > ray.from));
        let leads_there = |key: &str| towards.clone().any(|((other, _), _)| *other == key);
        self.rays.keys().all(|(key, _)| leads_there(key))
            && towards.clone().any(|(_, ray)| !ray.ends)
    }
}
