//! Where and how far a finger strokes a list, so that it moves that list and does nothing else.

use std::time::Duration;

use tapline_device::{Action, Element, Point, Rect, Scene};

use super::axis::{Axis, is_pager};
use super::{Way, is_list};

/// A stroke of so many percent of a list's length, in so long. Slow strokes fling less, so that
/// pages overlap.
#[derive(Clone, Copy)]
pub(super) struct Stroke {
    pub(super) percent: i32,
    duration: Duration,
}

impl Stroke {
    pub(super) const PAGE: Self = Self { percent: 60, duration: Duration::from_millis(500) };
    pub(super) const SEARCH: Self = Self { percent: 50, duration: Duration::from_millis(800) };
    pub(super) const READ: Self = Self { percent: 40, duration: Duration::from_millis(1_200) };
}

/// A quicker `input swipe` can end before its first move, and is then a tap.
const SHORT_STROKE_TIME: Duration = Duration::from_millis(300);
/// A slower short stroke would be a long press, and a quicker one would fling.
const CAREFUL_STROKE_TIME: Duration = Duration::from_millis(700);
/// In percent of a list. A shorter stroke may not move it at all.
const SHORTEST_CAREFUL_STROKE: i64 = 3;
/// In percent of a list. Its ends are kept clear, since Android's own gestures start there.
const MARGIN: i32 = 10;
const LANES: [i32; 5] = [50, 15, 85, 2, 98];

/// How many pixels a finger may drag a list towards its start: about 50 dp on a phone. A list
/// refreshes when it is pulled 64 dp past its top.
pub(super) fn longest_safe_pull(scene: &Scene) -> i32 {
    scene.display().width().max(scene.display().height()) / 18
}

/// A list, and where and which way a finger can stroke it.
#[derive(Clone, Copy)]
pub(super) struct Track<'a> {
    pub(super) list: Element<'a>,
    /// See [`body_of`].
    pub(super) body: Option<Element<'a>>,
    pub(super) area: Rect,
    pub(super) axis: Axis,
}

/// The inner list of a page with a collapsing header. The two scroll as one.
pub(super) fn body_of(list: Element<'_>) -> Option<Element<'_>> {
    if !list.class_name.ends_with(".ScrollView") {
        return None;
    }
    list.subtree().skip(1).find(|inner| {
        is_list(*inner)
            && Axis::of(*inner) == Axis::Down
            && inner.bounds.bottom >= list.bounds.bottom
            && inner.bounds.area() > list.bounds.area() / 2
    })
}

impl<'a> Track<'a> {
    /// Whether the list has more that way, if the phone tells.
    pub(super) fn has_more(self, way: Way) -> Option<bool> {
        let own = self.axis.has_more(self.list, way)?;
        match self.body {
            Some(body) if !own => self.axis.has_more(body, way),
            _ => Some(own),
        }
    }

    /// The lists inside it that scroll by themselves.
    pub(super) fn inner_lists(self) -> impl Iterator<Item = Element<'a>> {
        self.list.subtree().skip(1).filter(move |inner| {
            let is_part_of_it = self.body.is_some_and(|body| inner.holds(body));
            is_list(*inner) && !is_part_of_it
        })
    }

    /// Whether a stroke that overshoots the list would do something else: refresh it, close its
    /// sheet, or turn the page that holds it. No list tells how much room it has left.
    pub(super) fn may_pull(self, way: Way) -> bool {
        if self.axis == Axis::Down {
            return way == Way::Backward;
        }
        let mut outer = self.list.lineage().skip(1).filter(|outer| outer.scrollable);
        !is_pager(self.list) && outer.any(|outer| Axis::of(outer).is_sideways())
    }

    /// How far the finger moves in `stroke`.
    pub(super) fn pixels(self, stroke: Stroke) -> i64 {
        i64::from(self.axis.length(self.area)) * i64::from(stroke.percent) / 100
    }

    /// A stroke that moves the list by less than a row of this length, unless that is no shorter
    /// than `stroke`.
    pub(super) fn within_row(self, stroke: Stroke, row: i64) -> Stroke {
        let percent = row * 80 / i64::from(self.axis.length(self.area).max(1));
        match i32::try_from(percent.max(SHORTEST_CAREFUL_STROKE)) {
            Ok(percent) if percent < stroke.percent => {
                Stroke { percent, duration: CAREFUL_STROKE_TIME }
            }
            _ => stroke,
        }
    }

    /// `stroke`, or as much of it as cannot pull.
    pub(super) fn safe(self, stroke: Stroke, way: Way) -> Stroke {
        let pixels = longest_safe_pull(self.list.scene());
        let percent = (pixels.saturating_mul(100) / self.axis.length(self.area).max(1)).max(1);
        if self.may_pull(way) && percent < stroke.percent {
            return Stroke { percent, duration: SHORT_STROKE_TIME };
        }
        stroke
    }

    /// The swipe for `stroke`: through the middle, unless something there would take it.
    pub(super) fn swipe(self, stroke: Stroke, way: Way) -> Action {
        let middle = 50 + stroke.percent / 2;
        self.clear_swipe(stroke, way).unwrap_or_else(|| self.swipe_from(middle, 50, stroke, way))
    }

    /// The swipe for `stroke`, if it can start on a part of the list that nothing else claims.
    pub(super) fn clear_swipe(self, stroke: Stroke, way: Way) -> Option<Action> {
        let is_parallel =
            |inner: &Element<'_>| Axis::of(*inner).is_sideways() == self.axis.is_sideways();
        let is_slider = |inner: &Element<'_>| {
            self.axis.is_sideways() && (inner.is_slider() || inner.class_name.ends_with("SeekBar"))
        };
        let rivals =
            self.inner_lists().filter(is_parallel).chain(self.list.subtree().filter(is_slider));
        let rivals: Vec<_> = rivals.map(|rival| rival.bounds).collect();
        let is_clear = |point: Point| !rivals.iter().any(|rival| rival.contains(point));

        let others = (2 * MARGIN..=100 - MARGIN).rev().step_by(5);
        for start in [50 + stroke.percent / 2].into_iter().chain(others) {
            for lane in LANES {
                if is_clear(self.point(start, lane, way)) {
                    return Some(self.swipe_from(start, lane, stroke, way));
                }
            }
        }
        None
    }

    fn swipe_from(self, start: i32, lane: i32, stroke: Stroke, way: Way) -> Action {
        let end = (start - stroke.percent).max(MARGIN / 2);
        Action::Swipe {
            from: self.point(start, lane, way),
            to: self.point(end, lane, way),
            duration: stroke.duration,
        }
    }

    /// The point that is `percent` of the list away from the edge towards which the finger moves.
    fn point(self, percent: i32, lane: i32, way: Way) -> Point {
        let lengthwise = if way == Way::Forward { percent } else { 100 - percent };
        self.axis.point(self.area, lengthwise, lane)
    }
}
