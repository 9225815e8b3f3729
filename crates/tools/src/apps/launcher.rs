//! Finding an app's icon as a person would: on the home screen, in the drawer, then on other pages.

use std::collections::BTreeSet;
use std::time::Duration;

use tapline_device::{Action, Element, Fingerprint, Key, Reach, text};

use super::is_launcher;
use crate::place::along;
use crate::{Move, Stall, View};

const MAX_SWIPES: u8 = 15;
const SWIPE: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Start,
    Upwards,
    Sideways,
}

pub(super) struct IconSearch {
    label: String,
    stage: Stage,
    swipes: u8,
    swiped_from: Option<Fingerprint>,
    /// The labels seen that only hold the one sought. A second pass opens a sole one.
    runners_up: BTreeSet<String>,
}

impl IconSearch {
    pub(super) fn new(label: &str) -> Self {
        Self {
            label: text::fold(label),
            stage: Stage::Start,
            swipes: 0,
            swiped_from: None,
            runners_up: BTreeSet::new(),
        }
    }

    /// `None` once every page has been seen.
    pub(super) fn next<'a>(&mut self, view: &View<'a>) -> Result<Option<Move<'a>>, Stall> {
        if self.stage == Stage::Start {
            self.stage = Stage::Upwards;
            return Ok(Some(Move::prepare(Action::PressKey(Key::HOME))));
        }
        let scene = view.screen()?;
        if is_launcher(scene.package(), view.installed_apps()?) == Some(false) {
            return Err(Stall::not_ready(format!(
                "{} is in front, not the launcher",
                scene.package()
            )));
        }
        // A widget's parts are larger than an icon, or cannot be held to be moved.
        let can_hold = scene.elements().any(|element| element.long_clickable);
        let is_icon = |element: &Element<'_>| {
            let is_small =
                |control: &Element<'_>| control.bounds.area() <= scene.display().area() / 12;
            let control =
                element.control().filter(|it| is_small(it) && (it.long_clickable || !can_hold));
            element.is_labelled() && !element.is_editable() && control.is_some()
        };
        let phrase = text::Phrase::new(&self.label);
        for icon in scene.elements().filter(is_icon) {
            let label = text::fold(icon.label());
            if let (true, Reach::Free(area)) = (label == self.label, icon.reach()) {
                let detail = format!("opened \"{}\" from the launcher", icon.label());
                return Ok(Some(Move::Act {
                    action: Action::Tap(area.center()),
                    target: Some(icon),
                    detail,
                }));
            } else if label != self.label && phrase.is_in(&icon.text) {
                self.runners_up.insert(label);
            }
        }

        let screen = view.screen_fingerprint()?;
        if self.swiped_from.replace(screen) == Some(screen) || self.swipes == MAX_SWIPES {
            if self.stage == Stage::Sideways {
                return self.try_runner_up(view);
            }
            (self.stage, self.swipes) = (Stage::Sideways, 0);
        }
        self.swipes += 1;
        let area = scene.window();
        let (from, to) = match self.stage {
            Stage::Sideways => (along(area, 85, 50), along(area, 15, 50)),
            _ => (along(area, 50, 75), along(area, 50, 30)),
        };
        Ok(Some(Move::prepare(Action::Swipe { from, to, duration: SWIPE })))
    }

    fn try_runner_up<'a>(&mut self, view: &View<'a>) -> Result<Option<Move<'a>>, Stall> {
        let labels: Vec<_> = self.runners_up.iter().map(String::as_str).collect();
        match labels[..] {
            [] => Ok(None),
            [only] => {
                *self = Self::new(only);
                self.next(view)
            }
            _ => Err(super::several_apps(&self.label, &labels)),
        }
    }
}
