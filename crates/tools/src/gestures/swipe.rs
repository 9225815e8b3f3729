//! One stroke of a finger.

use std::time::Duration;

use tapline_device::{Action, Element, Point, Rect, Role, Scene, Selector};

use super::{check_points, on_display, point_on_display, touched_at};
use crate::aim::{Aim, Aimed, ready};
use crate::arguments::Arguments;
use crate::catalog::CallCheck;
use crate::machine::Machine;
use crate::place::{Place, along};
use crate::{Move, Stall, View};

/// TouchPilot's limit, which holds for the kinds of swipe that it has.
const LONGEST_WITHOUT_START_MS: u16 = 5_000;

/// Where a finger moves.
#[derive(Clone, Copy)]
pub(super) enum Direction {
    Left,
    Right,
    Up,
    Down,
}

impl Direction {
    pub(super) const NAMES: &[&str] = &["left", "right", "up", "down"];

    pub(super) fn of(args: Arguments<'_>) -> Self {
        match args.text("direction").to_ascii_lowercase().as_str() {
            "left" => Self::Left,
            "right" => Self::Right,
            "up" => Self::Up,
            _ => Self::Down,
        }
    }

    fn across(self, area: Rect) -> (Point, Point) {
        match self {
            Self::Left => (along(area, 90, 50), along(area, 10, 50)),
            Self::Right => (along(area, 10, 50), along(area, 90, 50)),
            Self::Up => (along(area, 50, 90), along(area, 50, 10)),
            Self::Down => (along(area, 50, 10), along(area, 50, 90)),
        }
    }

    /// Where a finger that goes straight on from `start` is a tenth of the display from its edge.
    /// It is `None` if the finger starts at that line or past it.
    pub(super) fn end(self, start: Point, display: Rect) -> Option<Point> {
        let (_, Point { x, y }) = self.across(display);
        match self {
            Self::Left => (x < start.x).then_some(Point::new(x, start.y)),
            Self::Right => (x > start.x).then_some(Point::new(x, start.y)),
            Self::Up => (y < start.y).then_some(Point::new(start.x, y)),
            Self::Down => (y > start.y).then_some(Point::new(start.x, y)),
        }
    }
}

pub(super) fn has_a_way(call: &mut CallCheck<'_>) {
    let has_pixels = check_points(call);
    let [has_start, has_end, has_direction] =
        ["start", "end", "direction"].map(|key| call.is_given(key));
    if has_pixels && (has_start || has_end) {
        call.refuse("takes `start` and `end`, or four coordinates, not both");
    } else if has_end && !has_start {
        call.needs("`start` beside `end`");
    } else if has_start && !has_end && !has_direction {
        call.needs("`end` or `direction` beside `start`");
    } else if !has_pixels && !has_start && !has_direction {
        call.needs("`direction`, or `start_x`, `start_y`, `end_x` and `end_y`");
    }
    if !has_start && call.integer("duration_ms") > Some(LONGEST_WITHOUT_START_MS.into()) {
        call.warn_of_argument("duration_ms", &format!("is clamped to {LONGEST_WITHOUT_START_MS}"));
    }
}

/// A finger that lands on the keyboard would type.
pub(super) fn may_be_on_keyboard(scene: &Scene, point: Point) -> bool {
    scene.keyboard_area().is_some_and(|area| area.contains(point))
}

pub(super) struct Swipe {
    pixels: Option<(Point, Point)>,
    start: Option<Place>,
    end: Option<Place>,
    direction: Direction,
    surface: Selector,
    duration: Duration,
    aim: Aim,
}

impl Swipe {
    pub(super) fn new(args: Arguments<'_>) -> Self {
        let mut duration = args.duration("duration_ms");
        if !args.has("start") {
            duration = duration.min(Duration::from_millis(LONGEST_WITHOUT_START_MS.into()));
        }
        Self {
            pixels: args.points(),
            start: args.place("start"),
            end: args.place("end"),
            direction: Direction::of(args),
            surface: args.selector("target_"),
            duration,
            aim: Aim::default(),
        }
    }

    /// The point that `start` names, and what a finger there touches.
    fn landing<'a>(
        &mut self,
        start: Place,
        view: &View<'a>,
    ) -> Aimed<'a, (Point, Option<Element<'a>>)> {
        let scene = view.screen()?;
        if self.surface.is_empty() {
            let from = point_on_display(scene, start)?;
            if !may_be_on_keyboard(scene, from) {
                return Ok(Ok((from, touched_at(scene, from))));
            }
            let closing = self.aim.close_keyboard(view, None)?;
            return closing
                .map(Err)
                .ok_or_else(|| Stall::not_ready(format!("{from} is under the keyboard")));
        }
        let element = match self.aim.find(&self.surface, Role::Any, view)? {
            Ok(found) => found.element,
            Err(preparation) => return Ok(Err(preparation)),
        };
        Ok(self.aim.touch_at(element, start, view)?.map(|from| (from, Some(element))))
    }

    fn lifting(&self, from: Point, scene: &Scene) -> Result<Point, Stall> {
        let to = match self.end {
            Some(end) => point_on_display(scene, end)?,
            None => self.direction.end(from, scene.display()).ok_or_else(|| {
                Stall::Failed(format!("{from} is too near the edge to swipe that way; give `end`"))
            })?,
        };
        if to == from {
            return Err(Stall::Failed(format!("the swipe starts and ends at {from}")));
        }
        Ok(to)
    }
}

impl Machine for Swipe {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let scene = view.screen()?;
        let ((from, to), target) = if let Some((from, to)) = self.pixels {
            on_display(scene, from).and(on_display(scene, to))?;
            ((from, to), touched_at(scene, from))
        } else if let Some(start) = self.start {
            let (from, target) = ready!(self.landing(start, view));
            ((from, self.lifting(from, scene)?), target)
        } else if self.surface.is_empty() {
            // A swipe across the keyboard would type.
            if let Some(closing) = self.aim.close_keyboard(view, None)? {
                return Ok(closing);
            }
            let (from, to) = self.direction.across(scene.window());
            if may_be_on_keyboard(scene, from) {
                return Err(Stall::not_ready(format!("{from} is under the keyboard")));
            }
            ((from, to), None)
        } else {
            let found = ready!(self.aim.find(&self.surface, Role::Any, view));
            let area = ready!(self.aim.surface(found.element, view));
            (self.direction.across(area), Some(found.element))
        };
        let action = Action::Swipe { from, to, duration: self.duration };
        Ok(Move::Act { action, target, detail: format!("swiped from {from} to {to}") })
    }
}
