//! Joining the pages of a list. Equal texts cannot tell where two pages overlap, so geometry does.

use std::collections::{BTreeSet, HashMap, HashSet};

use tapline_device::Element;

use super::axis::{Axis, Span};

/// Layouts round positions, so one row may move a pixel more than the next.
pub(super) const TOLERANCE: i64 = 2;
/// Bounds the search on lists with very many equal labels.
const MAX_SHIFTS_TRIED: usize = 200;

/// The labels that a list shows at one moment.
pub(super) struct Page {
    /// Where the list starts.
    start: i64,
    /// Where the list ends.
    end: i64,
    items: Vec<Item>,
    /// Each item's position in its scene. What lies outside the list can change those.
    positions: Vec<usize>,
}

impl PartialEq for Page {
    fn eq(&self, other: &Self) -> bool {
        self.end == other.end && self.items == other.items
    }
}

/// How a list has come to a page: from the `earlier` one, by `shift` pixels forward.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub(super) earlier: &'a Page,
    pub(super) shift: i64,
}

#[derive(PartialEq)]
struct Item {
    /// Its label and id.
    identity: (String, String),
    span: Span,
    /// Whether the phone told no bounds for it, so that `span` is its row's.
    is_placed_by_row: bool,
    /// The spans of the rows and layouts that hold it.
    holders: Vec<Span>,
    /// What to return for it, if it is wanted.
    reading: Option<String>,
}

impl Item {
    /// Whether it is the `old` item with the same identity, moved by `shift`.
    fn is(&self, old: &Self, shift: i64) -> bool {
        // An item at an edge is clipped, so only one of its sides moves with the list.
        let has_moved = |old: &Span, new: &Span| {
            old.lane == new.lane
                && ((old.start - shift - new.start).abs() <= TOLERANCE
                    || (old.end - shift - new.end).abs() <= TOLERANCE)
        };
        match (old.is_placed_by_row, self.is_placed_by_row) {
            (true, false) => self.holders.iter().any(|row| has_moved(&old.span, row)),
            (false, true) => old.holders.iter().any(|row| has_moved(row, &self.span)),
            _ => has_moved(&old.span, &self.span),
        }
    }
}

impl Page {
    /// The labels among the `rows` of `list`, each with what `read` makes of it.
    pub(super) fn new<'a>(
        list: Element<'a>,
        axis: Axis,
        rows: impl Iterator<Item = Element<'a>>,
        read: impl Fn(Element<'a>) -> Option<String>,
    ) -> Self {
        let area = list.visible_bounds();
        let shown = rows.filter(|label| label.is_labelled() && label.area().overlaps(area));
        let shown: Vec<_> = shown.collect();
        let positions = shown.iter().map(|label| label.position()).collect();
        let items = shown.into_iter().map(|label| Item {
            identity: (label.label().to_owned(), label.view_id.clone()),
            span: axis.span(label.area()),
            is_placed_by_row: label.bounds.is_empty(),
            holders: (label.lineage().skip(1).take_while(|holder| *holder != list))
                .map(|holder| axis.span(holder.bounds))
                .collect(),
            reading: read(label),
        });
        let Span { start, end, .. } = axis.span(area);
        Self { start, end, items: items.collect(), positions }
    }

    /// The place so many percent along the list.
    fn place(&self, percent: i64) -> i64 {
        self.start + (self.end - self.start) * percent / 100
    }

    /// Whether its rows reach the edge, so that more may lie beyond.
    pub(super) fn is_full(&self) -> bool {
        let mut spans = self.items.iter().flat_map(|item| item.holders.iter().chain([&item.span]));
        spans.any(|span| span.end >= self.end - TOLERANCE)
    }

    /// The negative shift, if it has the last item of the `earlier` page as its own last, only
    /// further on.
    pub(super) fn slip_from(&self, earlier: &Self) -> Option<i64> {
        let (new, old) = self.items.last().zip(earlier.items.last())?;
        let shift = old.span.end - new.span.end;
        (new.identity == old.identity && shift < 0).then_some(shift)
    }

    /// The length of a row, if the last `length` pixels show nothing but equal rows. A shift of one
    /// more row would then lead to the same page.
    pub(super) fn period(&self, length: i64) -> Option<i64> {
        let items = Index::of(self);
        let tail: Vec<_> = self.items.iter().filter(|it| it.span.end > self.end - length).collect();
        let last_end = tail.iter().map(|item| item.span.end).max()?;
        let first = tail.iter().find(|item| item.span.start >= self.end - length)?;
        let periods = items.twins_of(first).iter().map(|twin| twin.span.start - first.span.start);
        periods.filter(|period| *period > TOLERANCE).find(|period| {
            let has_next = |item: &&&Item| item.span.end + period <= last_end;
            tail.iter().filter(has_next).all(|item| items.has(item, *period))
        })
    }

    /// The texts that the `step` to this page has brought into view.
    pub(super) fn new_texts(&self, step: Option<Step<'_>>) -> Vec<String> {
        let items = self.items.iter().zip(self.origins(step));
        let new = items.filter(|(_, origin)| *origin == Origin::New);
        new.filter_map(|(item, _)| item.reading.clone()).collect()
    }

    /// Whether the selector has stopped matching since the `step` began, as when the heading that
    /// it goes by has scrolled away. A row that the near edge cuts off proves nothing.
    pub(super) fn has_lost_its_matches(&self, step: Step<'_>) -> bool {
        let earlier_items = Index::of(step.earlier);
        let was_wanted = |item: &Item| {
            earlier_items.find(item, step.shift).is_some_and(|old| old.reading.is_some())
        };
        self.items.iter().all(|item| item.reading.is_none())
            && self.items.iter().any(|item| item.span.start > self.place(25) && was_wanted(item))
    }

    /// The positions of the wanted labels, less those that do not move with the list.
    pub(super) fn wanted_positions(&self, step: Option<Step<'_>>) -> HashSet<usize> {
        let items = self.items.iter().zip(self.origins(step)).zip(&self.positions);
        let wanted =
            items.filter(|((item, origin), _)| item.reading.is_some() && *origin != Origin::Stuck);
        wanted.map(|(_, position)| *position).collect()
    }

    fn origins(&self, step: Option<Step<'_>>) -> Vec<Origin> {
        let Some(Step { earlier, shift }) = step else {
            return vec![Origin::New; self.items.len()];
        };
        let earlier_items = Index::of(earlier);
        let seam = earlier.end - shift - TOLERANCE;
        // The far edge may have cut off what the selector goes by, such as the row's switch.
        let was_passed_over =
            |old: &Item| old.reading.is_none() && old.span.end > earlier.place(50);
        let origin = |item: &Item| {
            // What a slip brings into view has been read before.
            if shift < 0 {
                Origin::Moved
            } else if let Some(old) = earlier_items.find(item, shift) {
                if was_passed_over(old) { Origin::New } else { Origin::Moved }
            } else if item.span.end <= seam && earlier_items.has(item, 0) {
                Origin::Stuck
            } else {
                Origin::New
            }
        };
        self.items.iter().map(origin).collect()
    }

    /// How many pixels the list has moved forward since the `earlier` page; `None` if the pages do
    /// not overlap. Where equal rows leave a choice, it is the shift nearest to `expected`.
    pub(super) fn shift_from(&self, earlier: &Self, expected: i64) -> Option<i64> {
        let earlier_items = Index::of(earlier);
        let shifts = self.items.iter().flat_map(|new| {
            earlier_items.twins_of(new).iter().map(move |old| old.span.end - new.span.end)
        });
        let shifts: BTreeSet<_> =
            shifts.filter(|shift| *shift >= 0).take(MAX_SHIFTS_TRIED).collect();
        let judged = shifts.into_iter().filter_map(|shift| {
            let overlap = self.items.iter().filter(|new| new.span.end + shift <= earlier.end);
            let (agree, differ): (Vec<_>, Vec<_>) =
                overlap.partition(|new| earlier_items.has(new, shift));
            // In thousandths, since a smaller shift compares more items.
            let disagreement = differ.len() * 1_000 / (agree.len() + differ.len()).max(1);
            (agree.len() > differ.len()).then_some((disagreement, (shift - expected).abs(), shift))
        });
        judged.min().map(|(.., shift)| shift)
    }
}

/// Where an item was on the page before.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    New,
    Moved,
    /// A sticky header stays where it was, above the rows that come into view.
    Stuck,
}

/// The items of a page, by their identity.
struct Index<'a>(HashMap<&'a (String, String), Vec<&'a Item>>);

impl<'a> Index<'a> {
    fn of(page: &'a Page) -> Self {
        let mut twins: HashMap<_, Vec<_>> = HashMap::new();
        for item in &page.items {
            twins.entry(&item.identity).or_default().push(item);
        }
        Self(twins)
    }

    fn twins_of(&self, item: &Item) -> &[&'a Item] {
        self.0.get(&item.identity).map_or(&[], Vec::as_slice)
    }

    /// What this item of a later page was on this one, before the list moved by `shift`.
    fn find(&self, new: &Item, shift: i64) -> Option<&'a Item> {
        self.twins_of(new).iter().copied().find(|old| new.is(old, shift))
    }

    fn has(&self, new: &Item, shift: i64) -> bool {
        self.find(new, shift).is_some()
    }
}
