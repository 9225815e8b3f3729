//! Touches and key presses, whose own check is that the screen changes.

mod drag;
pub(crate) mod seek;
mod swipe;
mod touch;

use std::fmt::Display;

use tapline_device::{Action, Element, Key, Point, Scene};

use self::drag::{Drag, has_both_ends};
use self::swipe::{Direction, Swipe, has_a_way};
use self::touch::{Press, TapPoint, names_one_point};
use crate::catalog::common::{
    ArgKind, ArgSpec, CallCheck, FIELD, Medium, PRESSED, SelectorSpec, ToolSpec, Trait, arg, tuning,
};
use crate::machine::Machine;
use crate::patience::WITHIN;
use crate::place::Place;
use crate::settle::SETTLE;
use crate::{Move, Stall, View};

pub(crate) const TOOLS: &[ToolSpec] = &[
    ToolSpec::phone("tap", Medium, "Taps an element.", |args| Box::new(Press::new(args)))
        .selectors(&[SelectorSpec { portable_keys: &["text", "node_id", "bounds"], ..PRESSED }])
        .args(&[INNER_POINT, COUNT, INTERVAL, WITHIN, SETTLE])
        .traits(&[Trait::Touches, Trait::Taps, Trait::ChangesScreen])
        .portable(),
    ToolSpec::phone("long_press", Medium, "Holds an element.", |args| Box::new(Press::new(args)))
        .selectors(&[PRESSED])
        .args(&[INNER_POINT, HOLD.default("650"), WITHIN, SETTLE])
        .traits(&[Trait::Touches, Trait::ChangesScreen])
        .portable(),
    ToolSpec::phone("double_tap", Medium, "Taps an element twice in quick succession.", |args| {
        Box::new(Press::double(args))
    })
    .selectors(&[PRESSED])
    .args(&[INNER_POINT, WITHIN, SETTLE])
    .traits(&[Trait::Touches, Trait::ChangesScreen, Trait::Occasional])
    .portable(),
    ToolSpec::phone("tap_point", Medium, "Taps a point, whatever is there.", |args| {
        Box::new(TapPoint::new(args))
    })
    .args(&[
        arg("x", PIXEL, "Pixels from the left."),
        arg("y", PIXEL, "Pixels from the top."),
        tuning("point", ArgKind::Point, "In place of `x` and `y`, such as `50%,90%`."),
        HOLD,
        COUNT,
        INTERVAL,
        SETTLE,
    ])
    .rule(names_one_point)
    .traits(&[Trait::Touches, Trait::Taps, Trait::ChangesScreen, Trait::NeedlessToModels]),
    ToolSpec::phone(
        "swipe",
        Medium,
        "Swipes across an element or the window, or between two points.",
        |args| Box::new(Swipe::new(args)),
    )
    .selectors(&[SelectorSpec { summary: "the element to cross; by default the window", ..FIELD }])
    .args(&[
        arg(
            "direction",
            ArgKind::Choice(Direction::NAMES),
            "Where the finger moves; points win over it.",
        ),
        START_X,
        START_Y,
        END_X,
        END_Y,
        tuning(
            "start",
            ArgKind::Point,
            "Where the finger lands: in the element, or else on the display.",
        )
        .added(),
        tuning(
            "end",
            ArgKind::Point,
            "Where it lifts, on the display; by default near the edge in `direction`.",
        )
        .added(),
        tuning(
            "duration_ms",
            ArgKind::clamped(1, 50, 60_000),
            "How long the finger moves; at most 5000 without `start`.",
        )
        .default("300"),
        WITHIN,
        SETTLE,
    ])
    .rule(has_a_way)
    .traits(&[Trait::ChangesScreen])
    .portable(),
    ToolSpec::phone(
        "drag_and_drop",
        Medium,
        "Drags one element onto another, or one point to another.",
        |args| Box::new(Drag::new(args)),
    )
    .selectors(&[
        SelectorSpec { prefix: "source_", summary: "the element to drag", ..FIELD },
        SelectorSpec { prefix: "destination_", summary: "the element to drop it on", ..FIELD },
    ])
    .args(&[
        START_X,
        START_Y,
        END_X,
        END_Y,
        tuning("hold_ms", ArgKind::clamped(1, 300, 3_000), "How long the finger rests first.")
            .default("550"),
        tuning("duration_ms", ArgKind::clamped(1, 50, 5_000), "How long the finger moves.")
            .default("400"),
    ])
    .rule(has_both_ends)
    .traits(&[Trait::ChangesScreen, Trait::Occasional])
    .portable(),
    ToolSpec::phone("press_back", Medium, "Presses Back.", |_| Box::new(PressKey(Key::BACK)))
        .args(&[SETTLE])
        .traits(&[Trait::Navigates, Trait::ChangesScreen])
        .portable(),
    ToolSpec::phone("recent_apps", Medium, "Shows the recent apps.", |_| {
        Box::new(PressKey(Key::RECENT_APPS))
    })
    .traits(&[Trait::Navigates, Trait::ChangesScreen, Trait::Occasional])
    .portable(),
    ToolSpec::phone("press_key", Medium, "Presses a key.", |args| {
        Box::new(PressKey(args.key("key")))
    })
    .args(&[
        arg("key", ArgKind::Key, "A name such as `enter`, `tab` or `volume_up`, or a key code.")
            .required(),
        SETTLE,
    ])
    .traits(&[Trait::ChangesScreen]),
];

const PIXEL: ArgKind = ArgKind::within(0, i32::MAX as i64);
const INNER_POINT: ArgSpec =
    tuning("point", ArgKind::Point, "Where in the element, such as `90%,50%`.").added();
const HOLD: ArgSpec =
    tuning("hold_ms", ArgKind::within(1, 60_000), "How long the finger stays.").added();
const COUNT: ArgSpec =
    tuning("count", ArgKind::within(1, 100), "How many taps, as one action.").default("1").added();
const INTERVAL: ArgSpec =
    tuning("interval_ms", ArgKind::within(0, 60_000), "The pause between two of them.")
        .default("100")
        .added();
const START_X: ArgSpec = tuning("start_x", PIXEL, "Where the finger lands; give all four or none.");
const START_Y: ArgSpec = tuning("start_y", PIXEL, "Where the finger lands.");
const END_X: ArgSpec = tuning("end_x", PIXEL, "Where the finger lifts.");
const END_Y: ArgSpec = tuning("end_y", PIXEL, "Where the finger lifts.");

/// Checks the four coordinates, and tells whether any is given.
fn check_points(call: &mut CallCheck<'_>) -> bool {
    const POINTS: [&str; 4] = ["start_x", "start_y", "end_x", "end_y"];
    let given = POINTS.iter().filter(|key| call.is_given(key)).count();
    let [start_x, start_y, end_x, end_y] = POINTS.map(|key| call.integer(key));
    if (1..POINTS.len()).contains(&given) {
        call.needs("all of `start_x`, `start_y`, `end_x` and `end_y`, or none");
    } else if start_x.and(start_y).is_some() && (start_x, start_y) == (end_x, end_y) {
        call.refuse("starts and ends at the same point");
    }
    given > 0
}

struct PressKey(Key);

impl Machine for PressKey {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let scene = view.screen()?;
        let name = Key::names().find(|name| Key::parse(name) == Some(self.0));
        // These keys click the focused control, so policy must see its label. So do some that have
        // no name, such as the number pad's Enter.
        let clicks = name.is_none_or(|name| ["enter", "space", "dpad_center"].contains(&name));
        let name = name.map_or_else(|| format!("key {}", self.0.code()), str::to_owned);
        let target =
            scene.elements().find(|element| clicks && element.focused && !element.is_editable());
        Ok(Move::Act {
            action: Action::PressKey(self.0),
            target,
            detail: format!("pressed {name}"),
        })
    }
}

/// What a finger at `point` lands on. Policy judges coordinates by it, since even a short swipe
/// is a tap.
fn touched_at(scene: &Scene, point: Point) -> Option<Element<'_>> {
    let under = || scene.elements().rev().filter(|element| element.bounds.contains(point));
    under()
        .find(|element| element.takes_touches())
        .or_else(|| under().find(|element| element.is_labelled()))
}

fn on_display(scene: &Scene, point: Point) -> Result<(), Stall> {
    if scene.display().contains(point) { Ok(()) } else { Err(off_display(scene, point)) }
}

fn point_on_display(scene: &Scene, place: Place) -> Result<Point, Stall> {
    place.within(scene.display()).ok_or_else(|| off_display(scene, place))
}

fn off_display(scene: &Scene, point: impl Display) -> Stall {
    let display = scene.display();
    Stall::Failed(format!("{point} is outside the {}x{} screen", display.width(), display.height()))
}
