//! Setting a slider.

use tapline_device::{Action, Element, Range, Rect, Role, Selector};

use crate::aim::{Aim, described, ready};
use crate::arguments::Arguments;
use crate::catalog::common::{ArgKind, Medium, QUERY, SelectorSpec, ToolSpec, Trait, arg};
use crate::machine::Machine;
use crate::{Delivered, Move, Output, Stall, View};

pub(crate) const TOOLS: &[ToolSpec] = &[ToolSpec::phone(
    "set_slider",
    Medium,
    "Sets a slider, and reads it back; needs the helper driver.",
    |args| Box::new(SetSlider::new(args)),
)
.selectors(&[SelectorSpec { summary: "the slider, or the label in its row", ..QUERY }])
.args(&[arg(
    "value",
    ArgKind::Level,
    "A number in the slider's own units, or a share of its range such as `40%`.",
)
.required()])
.traits(&[Trait::SetsControl, Trait::Occasional])
.demands(|_, _| Some(any_slide()))];

/// A slider keeps its value as a float, so it may be off by this share of its range.
const ROUNDING: f32 = 1e-5;

struct SetSlider {
    selector: Selector,
    /// A number, with `%` after it if it is a share of the range.
    level: String,
    aim: Aim,
}

impl SetSlider {
    fn new(args: Arguments<'_>) -> Self {
        Self { selector: args.selector(""), level: args.text("value"), aim: Aim::default() }
    }

    /// The slider's range as it is to be, and whether it is so already.
    fn wanted(&self, slider: Element<'_>) -> Result<(Range, bool), Stall> {
        let range = slider.range.unwrap_or_default();
        let span = range.max - range.min;
        let number: f32 = self.level.trim_end_matches('%').trim().parse().unwrap_or_default();
        let mut wanted = range;
        wanted.value = match (self.level.ends_with('%'), range.is_whole) {
            (true, true) => (range.min + span * number / 100.0).round(),
            (true, false) => range.min + span * number / 100.0,
            (false, _) => number,
        };
        let slack = span * ROUNDING;
        if !(range.min - slack..=range.max + slack).contains(&wanted.value) {
            return Err(Stall::Failed(format!("{} is outside the range of {slider}", self.level)));
        } else if range.is_whole && wanted.value.fract() != 0.0 {
            return Err(Stall::Failed(format!("{slider} takes only whole numbers")));
        }
        let tolerance = if range.is_whole { 0.0 } else { slack };
        Ok((wanted, (wanted.value - range.value).abs() <= tolerance))
    }
}

impl Machine for SetSlider {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let found = ready!(self.aim.find(&self.selector, Role::Slider, view));
        let (slider, target) = (found.element, Some(found.element));
        let (wanted, is_there) = self.wanted(slider)?;
        if is_there && slider.is_shown() {
            return Ok(Move::Finished {
                output: Output::saying(described("already set:", found)),
                target,
            });
        }
        // No finger is used, but what a person could not touch is not set either.
        ready!(self.aim.touch(slider, view));
        let detail = format!("{} to {}", described("set", found), wanted.value);
        Ok(Move::Act { action: Action::SetSlider(slider.bounds, wanted), target, detail })
    }

    fn check(&self, delivered: &Delivered<'_>, view: &View<'_>) -> Result<Output, Stall> {
        let scene = view.screen()?;
        // The label by which it was found may show its value, and so have changed.
        let spot = delivered.before.target.as_ref();
        let same_place = spot.and_then(|spot| scene.element(&spot.node_id));
        let named = self.selector.resolve_as(scene, Role::Slider).ok().map(|found| found.element);
        match same_place.filter(|element| element.is_slider()).or(named) {
            Some(slider) if self.wanted(slider)?.1 => Ok(Output::default()),
            Some(slider) => Err(Stall::not_ready(format!("{slider} is not at {}", self.level))),
            None if delivered.has_expectation => {
                Ok(Output::saying("the slider is gone, so it was not read back"))
            }
            None => Err(Stall::not_ready("the slider is gone, so it cannot be read back")),
        }
    }

    fn foreseen_action(&self) -> Option<Action> {
        Some(any_slide())
    }

    fn only_sets_state(&self) -> bool {
        true
    }
}

/// Stands for the action when asking whether a phone can do it.
fn any_slide() -> Action {
    Action::SetSlider(Rect::default(), Range::default())
}
