//! Scrolling by a page.

use tapline_device::Fingerprint;

use super::track::Stroke;
use super::{List, Way};
use crate::aim::ready;
use crate::arguments::Arguments;
use crate::machine::Machine;
use crate::{Move, Output, Stall, View};

pub(super) struct Scroll {
    list: List,
    way: Way,
    /// How far its short strokes have gone, in percent of the list.
    travelled: i32,
    first_screen: Option<Fingerprint>,
    last_screen: Option<Fingerprint>,
}

impl Scroll {
    pub(super) fn new(args: Arguments<'_>) -> Self {
        Self {
            list: List::new(args),
            way: Way::of(args),
            travelled: 0,
            first_screen: None,
            last_screen: None,
        }
    }
}

impl Machine for Scroll {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let track = ready!(self.list.find(view));
        let target = Some(track.list);
        let way = if self.way == Way::Forward { "forward" } else { "backward" };
        let detail = format!("scrolled {} {way}", track.list);
        let stroke = track.safe(Stroke::PAGE, self.way);
        let action = track.swipe(stroke, self.way);
        if stroke.percent == Stroke::PAGE.percent {
            return Ok(Move::Act { action, target, detail });
        }

        // Where a long stroke could pull, the page is covered in short ones.
        let screen = view.screen_fingerprint()?;
        let has_moved = *self.first_screen.get_or_insert(screen) != screen;
        let is_at_end = self.last_screen == Some(screen) || track.has_more(self.way) == Some(false);
        if !is_at_end && self.travelled < Stroke::PAGE.percent {
            self.last_screen = Some(screen);
            self.travelled += stroke.percent;
            Ok(Move::Prepare { action, target })
        } else if has_moved {
            Ok(Move::Finished { output: Output::saying(detail), target })
        } else {
            // The check of this stroke tells whether the step minds a list that stays put.
            Ok(Move::Act { action, target, detail })
        }
    }
}
