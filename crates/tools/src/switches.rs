//! Setting a switch by its row's label.

use tapline_device::{Action, Element, Role, Selector};

use crate::aim::{Aim, described, ready};
use crate::arguments::Arguments;
use crate::catalog::common::{ArgKind, Medium, PRESSED, ToolSpec, Trait, arg};
use crate::machine::Machine;
use crate::{Delivered, Move, Output, Stall, View};

pub(crate) const TOOLS: &[ToolSpec] = &[ToolSpec::phone(
    "set_checked",
    Medium,
    "Sets the switch in a label's row; does nothing if it is already so.",
    |args| Box::new(SetChecked::new(args)),
)
.selectors(&[PRESSED])
.args(&[arg("value", ArgKind::Boolean, "Whether it must be on.").required()])
.traits(&[Trait::SetsControl])];

struct SetChecked {
    selector: Selector,
    /// If the selector asks for a state, which the tap will change: the same without that.
    in_any_state: Option<Selector>,
    value: bool,
    aim: Aim,
}

impl SetChecked {
    fn new(args: Arguments<'_>) -> Self {
        let selector = args.selector("");
        // Among the switches in any state, `index` and `pick` would choose another.
        let in_any_state = || args.selector_without(&["checked", "index", "pick"]);
        Self {
            in_any_state: selector.field("checked").map(|_| in_any_state()),
            selector,
            value: args.is("value", "true"),
            aim: Aim::default(),
        }
    }
}

fn switch_of(label: Element<'_>) -> Result<Element<'_>, Stall> {
    match label.switches().as_slice() {
        [switch] => Ok(*switch),
        others => Err(Stall::not_ready(format!(
            "the row of {label} has {} switches, not one",
            others.len()
        ))),
    }
}

fn state(checked: bool) -> &'static str {
    if checked { "on" } else { "off" }
}

impl Machine for SetChecked {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let found = ready!(self.aim.find(&self.selector, Role::Any, view));
        let (switch, target) = (switch_of(found.element)?, Some(found.element));
        if switch.checked == self.value && (switch.is_shown() || found.element.is_shown()) {
            let output =
                Output::saying(described(&format!("already {}:", state(self.value)), found));
            return Ok(Move::Finished { output, target });
        }
        // The switch, not the label: in a split row the label opens a page.
        Ok(match self.aim.touch(switch, view)? {
            Ok(at) => {
                let detail = described(&format!("switched {}", state(self.value)), found);
                Move::Act { action: Action::Tap(at), target, detail }
            }
            Err(Move::Prepare { action, .. }) => Move::Prepare { action, target },
            Err(other) => other,
        })
    }

    fn check(&self, delivered: &Delivered<'_>, view: &View<'_>) -> Result<Output, Stall> {
        let scene = view.screen()?;
        let selector = self.in_any_state.as_ref().unwrap_or(&self.selector);
        let spot = delivered.before.target.as_ref();
        let same_place = spot.and_then(|spot| scene.element(&spot.node_id));
        let still_fits = |label: &Element<'_>| {
            let matches = selector.find_all(scene).unwrap_or_default();
            matches.iter().any(|found| found.element == *label)
        };
        let label = match (selector.resolve(scene), same_place) {
            (_, Some(label)) if self.in_any_state.is_some() && still_fits(&label) => label,
            (Ok(found), _) => found.element,
            (Err(_), _) if delivered.has_expectation => return Ok(Output::default()),
            (Err(_), Some(switch)) if switch.is_switch() => switch,
            (Err(error), _) => return Err(Stall::unresolved(selector, &error)),
        };
        match switch_of(label) {
            Ok(switch) if switch.checked != self.value => Err(Stall::not_ready(format!(
                "the switch of {label} is still {}",
                state(!self.value)
            ))),
            Err(stall) if !delivered.has_expectation => Err(stall),
            _ => Ok(Output::default()),
        }
    }

    /// Done again, "the first that is off" would be the next switch.
    fn only_sets_state(&self) -> bool {
        self.in_any_state.is_none()
    }
}
