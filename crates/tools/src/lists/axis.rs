//! Which way a list runs. Only some lists tell, so for the rest it is read from their rows.

use tapline_device::{Element, Point, Rect, Scene};

use super::Way;
use crate::place::along;

/// The direction from a list's start to its end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Axis {
    Down,
    Right,
    Left,
}

/// Where something starts and ends along an axis, and where it lies across it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Span {
    pub(super) start: i64,
    pub(super) end: i64,
    pub(super) lane: i32,
}

impl Span {
    pub(super) fn length(self) -> i64 {
        self.end - self.start
    }

    pub(super) fn moved(self, by: i64) -> Self {
        Self { start: self.start + by, end: self.end + by, lane: self.lane }
    }

    /// Whether the two share a stretch of the axis, in whichever lanes.
    pub(super) fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }
}

impl Axis {
    pub(super) fn of(list: Element<'_>) -> Self {
        let rows = rows_of(list);
        let is_one_line = rows.len() > 1 && rows.windows(2).all(|two| is_beside(two[0], two[1]));
        if !is_declared_sideways(list).unwrap_or(is_one_line) {
            return Self::Down;
        }
        // Android lists the rows in reading order.
        let starts_at_right = match rows[..] {
            [first, .., last] if first.left != last.left => first.left > last.left,
            _ => is_written_leftwards(list.scene()),
        };
        if starts_at_right { Self::Left } else { Self::Right }
    }

    /// Whether nothing but the usual case speaks for this axis, as with a grid or a single row.
    pub(super) fn is_guessed(list: Element<'_>) -> bool {
        let rows = rows_of(list);
        let is_one_column = rows.len() > 1 && !rows.windows(2).any(|two| is_beside(two[0], two[1]));
        is_declared_sideways(list).is_none() && !is_one_column
    }

    pub(super) fn is_sideways(self) -> bool {
        self != Self::Down
    }

    pub(super) fn span(self, area: Rect) -> Span {
        let [left, top, right, bottom] =
            [area.left, area.top, area.right, area.bottom].map(i64::from);
        match self {
            Self::Down => Span { start: top, end: bottom, lane: area.left },
            Self::Right => Span { start: left, end: right, lane: area.top },
            Self::Left => Span { start: -right, end: -left, lane: area.top },
        }
    }

    pub(super) fn length(self, area: Rect) -> i32 {
        if self.is_sideways() { area.width() } else { area.height() }
    }

    /// The point so many percent along and across `area`.
    pub(super) fn point(self, area: Rect, lengthwise: i32, across: i32) -> Point {
        match self {
            Self::Down => along(area, across, lengthwise),
            Self::Right => along(area, lengthwise, across),
            Self::Left => along(area, 100 - lengthwise, across),
        }
    }

    /// Whether `list` has more that way, if the phone tells.
    pub(super) fn has_more(self, list: Element<'_>, way: Way) -> Option<bool> {
        let offers = list.scroll_actions?;
        let (before, after) = match self {
            Self::Down if offers.up || offers.down => (offers.up, offers.down),
            Self::Right if offers.left || offers.right => (offers.left, offers.right),
            Self::Left if offers.left || offers.right => (offers.right, offers.left),
            // Here `forward` is the end for some widgets, and the right edge for others.
            Self::Left => return (offers.backward && offers.forward).then_some(true),
            Self::Down | Self::Right => (offers.backward, offers.forward),
        };
        Some(if way == Way::Forward { after } else { before })
    }
}

pub(super) fn is_pager(list: Element<'_>) -> bool {
    list.class_name.contains("Pager")
}

/// Whether it turns whole pages of an app, unlike a row of cards.
pub(super) fn is_page_holder(list: Element<'_>) -> bool {
    let fills_screen = list.bounds.area() > list.scene().window().area() / 2;
    let shows_one_page = is_pager(list) || rows_of(list).len() < 2;
    fills_screen && shows_one_page && Axis::of(list).is_sideways()
}

/// Whether it is a sideways list that is as thin as a strip of tabs or chips.
pub(super) fn is_strip(list: Element<'_>) -> bool {
    let display = list.scene().display();
    let is_thin = list.bounds.height() <= display.width().max(display.height()) / 10;
    is_thin && Axis::of(list).is_sideways()
}

/// What its scroll actions or its class say, if anything.
fn is_declared_sideways(list: Element<'_>) -> Option<bool> {
    let offers = list.scroll_actions.unwrap_or_default();
    let is_a = |kinds: &[&str]| kinds.iter().any(|kind| list.class_name.contains(kind));
    if offers.up || offers.down {
        Some(false)
    } else if offers.left || offers.right || is_a(&["Horizontal", "Pager"]) {
        Some(true)
    } else if is_a(&["ScrollView", "ListView", "WebView"]) {
        Some(false)
    } else {
        None
    }
}

/// The bounds of its children, seen through a layout that holds them all.
fn rows_of(list: Element<'_>) -> Vec<Rect> {
    let mut rows: Vec<_> = list.children().filter(|row| !row.bounds.is_empty()).collect();
    // The parts of a lone row of an adapter's list say nothing about that list.
    if let [layout] = rows[..]
        && list.class_name.contains("ScrollView")
    {
        rows = layout.children().filter(|row| !row.bounds.is_empty()).collect();
    }
    rows.iter().map(|row| row.bounds).collect()
}

fn is_beside(one: Rect, other: Rect) -> bool {
    let is_level = one.top < other.bottom && other.top < one.bottom;
    is_level && !(one.left..one.right).contains(&other.center().x)
}

/// Whether most of the screen's letters are of a script such as Hebrew or Arabic.
fn is_written_leftwards(scene: &Scene) -> bool {
    let letters = scene.elements().flat_map(|element| element.node().label().chars());
    let (leftwards, others): (Vec<_>, Vec<_>) =
        letters.filter(|c| c.is_alphabetic()).partition(|c| ('\u{590}'..='\u{8FF}').contains(c));
    leftwards.len() > others.len()
}
