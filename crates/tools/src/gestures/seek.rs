//! Swiping until an element shows, whatever lies under the finger.

use std::time::Duration;

use tapline_device::{Action, Fingerprint, Found, Rect, Selector};

use super::swipe::{Direction, may_be_on_keyboard};
use crate::aim::{Aim, described};
use crate::arguments::Arguments;
use crate::catalog::common::{ArgKind, Medium, QUERY, ToolSpec, Trait, arg};
use crate::machine::Machine;
use crate::patience::MAX_WAIT;
use crate::place::along;
use crate::{Move, Output, Stall, View};

pub(crate) const TOOLS: &[ToolSpec] = &[ToolSpec::phone(
    "swipe_until_visible",
    Medium,
    "Swipes from the display's centre until an element shows, or time is up.",
    |args| Box::new(Seek::new(args)),
)
.selectors(&[QUERY])
.args(&[
    arg("direction", ArgKind::Choice(Direction::NAMES), "Where the finger moves.").required(),
    MAX_WAIT.default("20000"),
    arg("duration_ms", ArgKind::within(1, 60_000), "How long each swipe takes; 50 at least.")
        .default("601"),
    arg("fully", ArgKind::Boolean, "Whether all of the element must be on the display.")
        .default("true"),
    arg(
        "center",
        ArgKind::Boolean,
        "Whether to bring it towards the middle, in up to five swipes.",
    )
    .default("false"),
])
.traits(&[
    Trait::Navigates,
    Trait::RestartsWaits,
    Trait::SeeksUnseen,
    Trait::Specialized,
    Trait::Occasional,
])];

const MAX_CENTERING_SWIPES: u8 = 5;
/// A quicker stroke may have no moves between its landing and its lifting.
const SHORTEST_SWIPE: Duration = Duration::from_millis(50);

struct Seek {
    selector: Selector,
    direction: Direction,
    max_wait: Duration,
    duration: Duration,
    fully: bool,
    centering_swipes_left: u8,
    /// The screen before the last swipe.
    swiped_from: Option<Fingerprint>,
    aim: Aim,
}

impl Seek {
    fn new(args: Arguments<'_>) -> Self {
        Self {
            selector: args.selector(""),
            direction: Direction::of(args),
            max_wait: args.duration("max_wait_ms"),
            duration: args.duration("duration_ms").max(SHORTEST_SWIPE),
            fully: args.is("fully", "true"),
            centering_swipes_left: if args.is("center", "true") { MAX_CENTERING_SWIPES } else { 0 },
            swiped_from: None,
            aim: Aim::default(),
        }
    }

    fn shows_enough(&self, found: Found<'_>, display: Rect) -> bool {
        !self.fully || display.encloses(found.element.area())
    }

    /// Whether its centre has come within a fifth of the display of the middle, or past that.
    fn is_centered(&self, found: Found<'_>, display: Rect) -> bool {
        let center = found.element.area().center();
        let (low, high) = (along(display, 30, 30), along(display, 70, 70));
        match self.direction {
            Direction::Left => center.x < high.x,
            Direction::Right => center.x > low.x,
            Direction::Up => center.y < high.y,
            Direction::Down => center.y > low.y,
        }
    }

    fn swipe<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let scene = view.screen()?;
        let from = scene.display().center();
        let Some(to) = self.direction.end(from, scene.display()) else {
            return Err(Stall::Failed("the display has no room for a swipe".to_owned()));
        };
        if may_be_on_keyboard(scene, from) || may_be_on_keyboard(scene, to) {
            let closing = self.aim.close_keyboard(view, None)?;
            return closing
                .ok_or_else(|| Stall::not_ready("the keyboard is in the way of a swipe"));
        }
        // A list at its end may be loading more, so it is swiped again, but only after a pause.
        let screen = view.screen_fingerprint()?;
        if self.swiped_from.take() == Some(screen) {
            return Err(Stall::NeedsSecondLook);
        }
        self.swiped_from = Some(screen);
        Ok(Move::prepare(Action::Swipe { from, to, duration: self.duration }))
    }
}

impl Machine for Seek {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let scene = view.screen()?;
        let display = scene.display();
        let is_late = view.waited >= self.max_wait;
        let first = self.selector.find_shown(scene).unwrap_or_default().first().copied();
        let Some(found) = first else {
            if is_late {
                return Err(gave_up(self.max_wait, &self.selector.why_unseen(scene)));
            }
            return self.swipe(view);
        };
        if !is_late && found.element.moving {
            return Err(Stall::NeedsSecondLook);
        }
        if !is_late && self.centering_swipes_left > 0 && !self.is_centered(found, display) {
            let swipe = self.swipe(view)?;
            self.centering_swipes_left -= 1;
            return Ok(swipe);
        }
        if self.shows_enough(found, display) {
            let output = Output::saying(described("found", found));
            return Ok(Move::Finished { output, target: Some(found.element) });
        }
        if is_late {
            return Err(gave_up(self.max_wait, &format!("only a part of {} shows", found.element)));
        }
        self.swipe(view)
    }
}

fn gave_up(max_wait: Duration, why: &str) -> Stall {
    Stall::Failed(format!("after {} ms of swiping, {why}", max_wait.as_millis()))
}
