//! Moving a list a little, to uncover an element in it.

use std::time::Duration;

use tapline_device::{Action, Element, Reach, Rect};

use super::axis::{Axis, is_page_holder, is_pager};
use super::track::longest_safe_pull;
use crate::place::along;

const NUDGE_TIME: Duration = Duration::from_millis(600);

/// The stroke that moves `element` towards the middle of its list. There is none if the finger
/// would land on its `cover`, or would press what it lands on.
pub(crate) fn nudge(element: Element<'_>, cover: Option<Rect>) -> Option<Action> {
    let scene = element.scene();
    let mut lists = element.lineage().skip(1).filter(|outer| outer.scrollable);
    let list = lists.find(|list| can_uncover(*list, element))?;
    let area = list.uncovered_bounds();
    let (from, center) = (area.center(), element.area().center());
    // A row whose bounds the dump has lost lies at the far edge.
    let is_lost = element.area().is_empty();

    // A list leaves a stroke across its axis to the row beneath, for which that is a tap.
    let to = if Axis::of(list).is_sideways() {
        along(area, if is_lost || center.x > from.x { 25 } else { 75 }, 50)
    } else {
        let mut to = along(area, 50, if is_lost || center.y > from.y { 25 } else { 75 });
        to.y = to.y.min(from.y.saturating_add(longest_safe_pull(scene)));
        to
    };
    // So is a stroke of under 8 dp. This allows for twice that.
    let length = from.x.abs_diff(to.x).max(from.y.abs_diff(to.y));
    let is_too_short = length < longest_safe_pull(scene).unsigned_abs() / 3;

    let is_blocked = cover.is_some_and(|cover| cover.contains(from))
        || scene.keyboard_area().is_some_and(|keyboard| keyboard.contains(from))
        || !matches!(list.reach(), Reach::Free(_));
    (!is_too_short && !is_blocked).then_some(Action::Swipe { from, to, duration: NUDGE_TIME })
}

/// A sideways list can help only with what lies at one of its ends, and a pager would turn.
fn can_uncover(list: Element<'_>, element: Element<'_>) -> bool {
    if !Axis::of(list).is_sideways() {
        return true;
    }
    let middle = along(list.bounds, 10, 50).x..along(list.bounds, 90, 50).x;
    let is_at_an_end = !middle.contains(&element.area().center().x);
    is_at_an_end && !is_pager(list) && !is_page_holder(list)
}
