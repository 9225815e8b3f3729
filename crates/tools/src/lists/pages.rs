//! Joining the pages of a list. Equal texts cannot tell where two pages overlap, so geometry does.

use std::collections::{BTreeSet, HashMap};

use tapline_device::{Element, Rect};

/// Layouts round positions, so one row may move a pixel more than the next.
const TOLERANCE: i64 = 2;
/// Bounds the search on lists with very many equal labels.
const MAX_SHIFTS_TRIED: usize = 200;

/// The labels that a list shows at one moment.
#[derive(PartialEq)]
pub(super) struct Page {
    area: Rect,
    items: Vec<Item>,
}

#[derive(PartialEq)]
struct Item {
    /// What does not change as it scrolls: its label, id and left edge.
    identity: (String, String, i32),
    top: i64,
    bottom: i64,
    /// What to return for it, if it is wanted.
    reading: Option<String>,
}

impl Page {
    pub(super) fn new<'a>(
        list: Element<'a>,
        area: Rect,
        read: impl Fn(Element<'a>) -> Option<String>,
    ) -> Self {
        let shown = list.subtree().skip(1).filter(|e| e.is_labelled() && e.bounds.overlaps(area));
        let items = shown.map(|element| Item {
            identity: (element.label().to_owned(), element.view_id.clone(), element.bounds.left),
            top: element.bounds.top.into(),
            bottom: element.bounds.bottom.into(),
            reading: read(element),
        });
        Self { area, items: items.collect() }
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = String> {
        self.items.iter().filter_map(|item| item.reading.clone())
    }

    /// The texts that were not on the `earlier` page, from which the list has moved by about
    /// `stroke` pixels; `None` if the pages do not overlap.
    pub(super) fn texts_after(&self, earlier: &Self, stroke: i32) -> Option<Vec<String>> {
        let mut twins: HashMap<_, Vec<_>> = HashMap::new();
        for old in &earlier.items {
            twins.entry(&old.identity).or_default().push(old);
        }
        let twins_of = |new: &Item| twins.get(&new.identity).map_or(&[][..], Vec::as_slice);
        // An item at an edge is clipped, so only one of its sides moves with the list.
        let was_there = |new: &Item, shift: i64| {
            twins_of(new).iter().any(|old| {
                (old.top - shift - new.top).abs() <= TOLERANCE
                    || (old.bottom - shift - new.bottom).abs() <= TOLERANCE
            })
        };

        let shifts = self
            .items
            .iter()
            .flat_map(|new| twins_of(new).iter().map(move |old| old.bottom - new.bottom));
        let shifts: BTreeSet<_> =
            shifts.filter(|shift| *shift >= 0).take(MAX_SHIFTS_TRIED).collect();
        let judged = shifts.into_iter().filter_map(|shift| {
            let overlap =
                self.items.iter().filter(|new| new.bottom + shift <= earlier.area.bottom.into());
            let (agree, differ): (Vec<_>, Vec<_>) = overlap.partition(|new| was_there(new, shift));
            // In thousandths, since a smaller shift compares more items.
            let disagreement = differ.len() * 1_000 / (agree.len() + differ.len()).max(1);
            (agree.len() > differ.len()).then_some((
                disagreement,
                (shift - i64::from(stroke)).abs(),
                shift,
            ))
        });
        let (.., shift) = judged.min()?;

        // A sticky header has stayed where it was, above the rows that came into view.
        let seam = i64::from(earlier.area.bottom) - shift - TOLERANCE;
        let is_new =
            |new: &&Item| !was_there(new, shift) && (new.bottom > seam || !was_there(new, 0));
        Some(self.items.iter().filter(is_new).filter_map(|item| item.reading.clone()).collect())
    }
}
