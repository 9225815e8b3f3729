//! Scrolling until an element is in view.

use std::time::Duration;

use tapline_device::{Fingerprint, Found, Reach, Selector};

use super::loading::Signs;
use super::pages::Page;
use super::track::{Stroke, Track};
use super::{List, Way, main_list};
use crate::aim::{Aimed, described, ready};
use crate::arguments::Arguments;
use crate::machine::Machine;
use crate::{Move, Output, Stall, View};

/// How long a list may load before a search settles for a partial match.
const TIME_TO_LOAD: Duration = Duration::from_secs(5);

pub(super) struct ScrollTo {
    sought: Selector,
    list: List,
    way: Way,
    max_scrolls: i32,
    scrolls: u32,
    /// How far the strokes have gone, in percent of the list. Short ones count for less.
    travelled: i32,
    scrolled_from: Option<Fingerprint>,
    fallback: Option<Fallback>,
}

/// The first partial match, to come back to if no whole label turns up.
struct Fallback {
    label: String,
    /// The list's rows have been seen to move at least so many pixels away from it.
    distance: i64,
    /// The page from which the last stroke was made, and that stroke's length in pixels.
    last_stroke: Option<(Page, i64)>,
    /// When the search came to a spinner at the end of the list.
    waiting_since: Option<Duration>,
    is_returning: bool,
}

impl Fallback {
    fn new(label: &str) -> Self {
        Self {
            label: label.to_owned(),
            distance: 0,
            last_stroke: None,
            waiting_since: None,
            is_returning: false,
        }
    }

    /// Adds or takes off what the last stroke has done, in a search that went `way`. Only the rows
    /// count: a screen also changes when its clock ticks, and a list may stop within a stroke.
    fn measure(&mut self, track: Track<'_>, way: Way) {
        let Some((before, length)) = self.last_stroke.take() else { return };
        let after = page_of(track);
        let went = if self.is_returning { way.reversed() } else { way };
        let shift = match went {
            Way::Forward => after.shift_from(&before, 0),
            Way::Backward => before.shift_from(&after, 0),
        };
        if self.is_returning {
            self.distance -= shift.unwrap_or(self.distance).max(length);
        } else {
            self.distance += shift.unwrap_or(0);
        }
    }

    /// Whether the list has had its time to load.
    fn has_waited(&mut self, now: Duration) -> bool {
        now >= *self.waiting_since.get_or_insert(now) + TIME_TO_LOAD
    }
}

fn page_of(track: Track<'_>) -> Page {
    Page::new(track.list, track.axis, track.list.subtree().skip(1), |_| None)
}

impl ScrollTo {
    pub(super) fn new(args: Arguments<'_>) -> Self {
        Self {
            sought: args.selector(""),
            list: List::new(args),
            way: Way::of(args),
            max_scrolls: args.number("max_scrolls"),
            scrolls: 0,
            travelled: 0,
            scrolled_from: None,
            fallback: None,
        }
    }

    /// The matches that are in view, the best first.
    fn matches<'a>(&self, view: &View<'a>) -> Result<Vec<Found<'a>>, Stall> {
        let matches = self.sought.find_shown(view.screen()?);
        let mut matches = matches.map_err(|error| Stall::unresolved(&self.sought, &error))?;
        matches.retain(|found| !matches!(found.element.reach(), Reach::NoArea | Reach::OutOfView));
        Ok(matches)
    }

    fn found<'a>(&self, found: Found<'_>) -> Move<'a> {
        let verb = format!("after {} scrolls, found", self.scrolls);
        Move::finished(Output::saying(described(&verb, found)))
    }

    fn missing(&self, why: &str) -> Stall {
        let sought = self.sought.sought().to_owned();
        Stall::NotReady { why: format!("no element has {} {why}", self.sought), sought }
    }

    fn track<'a>(&mut self, view: &View<'a>) -> Aimed<'a, Track<'a>> {
        let track = self.list.find(view).map_err(|stall| match stall {
            Stall::NotReady { why, .. } => self.missing(&format!("and {why}")),
            other => other,
        })?;
        if let (Ok(track), Some(fallback)) = (&track, &mut self.fallback) {
            fallback.measure(*track, self.way);
        }
        Ok(track)
    }

    fn stroke<'a>(
        &mut self,
        track: Track<'_>,
        stroke: Stroke,
        way: Way,
        view: &View<'_>,
    ) -> Result<Move<'a>, Stall> {
        self.scrolls += 1;
        self.travelled += stroke.percent;
        self.scrolled_from = Some(view.screen_fingerprint()?);
        if let Some(fallback) = &mut self.fallback {
            fallback.last_stroke = Some((page_of(track), track.pixels(stroke)));
            fallback.waiting_since = None;
        }
        Ok(Move::prepare(track.swipe(stroke, way)))
    }

    fn search<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let track = ready!(self.track(view));
        let has_stopped = self.scrolled_from == Some(view.screen_fingerprint()?);
        // A stroke past the end may fetch more rows, but nothing comes of one past the start.
        let is_at_end =
            has_stopped || (track.may_pull(self.way) && track.has_more(self.way) == Some(false));
        let is_spent = self.travelled >= self.max_scrolls * Stroke::SEARCH.percent;
        if !is_at_end && !is_spent {
            return self.stroke(track, track.safe(Stroke::SEARCH, self.way), self.way, view);
        }

        let signs = Signs::of(track.list, track.axis);
        let sign = if self.way == Way::Forward { signs.at_end() } else { signs.at_start() };
        let is_loading = is_at_end && sign.is_some();
        match &mut self.fallback {
            Some(fallback) => {
                // The step's timeout does not end this wait, since there is a match to return to.
                if is_loading && !fallback.has_waited(view.waited) {
                    return Err(Stall::NeedsSecondLook);
                }
                fallback.is_returning = true;
                self.scrolled_from = None;
                self.travelled = 0;
                self.next(view)
            }
            None if is_loading => Err(self.missing("so far, and the list is still loading")),
            // A list that loads more as it ends gets until the timeout to do so.
            None if is_at_end => Err(self.missing("up to the end of the list")),
            None => {
                let limit = format!("within `max_scrolls` ({})", self.max_scrolls);
                Err(Stall::Failed(self.missing(&limit).to_string()))
            }
        }
    }

    fn go_back<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let track = ready!(self.track(view));
        let has_stopped = self.scrolled_from == Some(view.screen_fingerprint()?);
        if has_stopped || self.travelled > 2 * self.max_scrolls * Stroke::SEARCH.percent {
            return Err(Stall::Failed(self.missing("any more").to_string()));
        }
        let way = self.way.reversed();
        // A stroke that only undoes earlier ones cannot overshoot. The margin is for a list that
        // has slipped back into the place of its spinner.
        let needed = track.pixels(Stroke::SEARCH) * 5 / 4;
        let has_room = self.fallback.as_ref().is_some_and(|fallback| fallback.distance >= needed);
        let stroke = if has_room { Stroke::SEARCH } else { track.safe(Stroke::SEARCH, way) };
        self.stroke(track, stroke, way, view)
    }
}

impl Machine for ScrollTo {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let matches = self.matches(view)?;
        if let Some(best) = matches.first() {
            let takes_any = self.sought.field("match").is_some();
            if !best.partial || takes_any || main_list(view.screen()?.elements()).is_none() {
                return Ok(self.found(*best));
            }
            self.fallback.get_or_insert_with(|| Fallback::new(best.element.label()));
        }
        match &self.fallback {
            Some(fallback) if fallback.is_returning => {
                match matches.iter().find(|found| found.element.label() == fallback.label) {
                    Some(found) => Ok(self.found(*found)),
                    None => self.go_back(view),
                }
            }
            _ => self.search(view),
        }
    }
}
