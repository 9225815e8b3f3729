//! Reading a list from end to end, or saying why that cannot be done.

use tapline_device::Element;

use super::anchors::Anchors;
use super::axis::{Axis, is_page_holder};
use super::loading::Signs;
use super::pages::{Page, Step};
use super::records::{Fields, Records};
use super::track::{Stroke, Track};
use super::wanted::{Reading, Wanted};
use super::{List, Way, is_list, main_list};
use crate::aim::ready;
use crate::arguments::Arguments;
use crate::machine::Machine;
use crate::{Move, Stall, View};

pub(super) struct ReadList {
    reading: Reading,
    list: List,
    max_scrolls: i32,
    rewinds: bool,
    /// Backward while it rewinds, and forward while it reads.
    way: Way,
    /// How far the strokes have gone this way, in percent of the list.
    travelled: i32,
    has_moved: bool,
    last_page: Option<Page>,
    /// Whether the last page had a sign that more rows were on their way.
    was_loading: bool,
    /// How many pixels the list is likely to have moved since the last page.
    expected_shift: i64,
}

impl ReadList {
    pub(super) fn new(args: Arguments<'_>) -> Self {
        let rewinds = args.is("rewind", "true");
        let values = &args.call.filled_values;
        let reading = match args.json("fields").and_then(|it| Fields::parse(&it, values).ok()) {
            Some(fields) => Reading::Records(Records::new(fields)),
            None => Reading::Texts(Box::new(args.selector("")), Vec::new(), Anchors::default()),
        };
        Self {
            reading,
            list: List::new(args),
            max_scrolls: args.number("max_scrolls"),
            rewinds,
            way: if rewinds { Way::Backward } else { Way::Forward },
            travelled: 0,
            has_moved: false,
            last_page: None,
            was_loading: false,
            expected_shift: 0,
        }
    }

    fn wanted<'a>(&self, view: &View<'a>) -> Result<Wanted<'a>, Stall> {
        let wanted = self.reading.wanted(view.screen()?)?;
        if self.list.is_named() || self.list.known.is_some() {
            return Ok(wanted);
        }
        Ok(wanted.without_tabs(view.screen()?))
    }

    /// The list to read if the call names none: the main one of those that show what is wanted.
    fn default_list<'a>(
        wanted: &Wanted<'a>,
        view: &View<'a>,
    ) -> Result<Option<Element<'a>>, Stall> {
        let scene = view.screen()?;
        let lists = || scene.elements().filter(|it| is_list(*it) && !is_page_holder(*it));
        let holding = main_list(lists().filter(|list| wanted.count_in(*list) > 0));
        let is_possible =
            |list: &Element<'_>| wanted.labels.is_empty() || Axis::of(*list) == Axis::Down;
        Ok(holding.or_else(|| main_list(lists().filter(is_possible))))
    }

    /// A list that fits on the screen is not reported as scrollable, so it is read as it stands.
    fn unscrolled<'a>(
        &self,
        default: Option<Element<'a>>,
        wanted: &Wanted<'a>,
        view: &View<'a>,
    ) -> Result<Option<Element<'a>>, Stall> {
        let scene = view.screen()?;
        if self.list.is_named() {
            let named = self.list.selector.resolve(scene).ok().map(|found| found.element);
            let scrolls = |outer: Element<'_>| outer.scrollable && !is_page_holder(outer);
            return Ok(named.filter(|it| !it.scrollable && !it.lineage().any(scrolls)));
        }
        // A row of cards beside a short list is not that list.
        let is_minor = |list: Element<'a>| {
            Axis::of(list).is_sideways() && 2 * wanted.count_in(list) < wanted.labels.len()
        };
        Ok(if default.is_none_or(is_minor) { scene.windows().next() } else { None })
    }

    fn read_unscrolled<'a>(
        &mut self,
        holder: Element<'a>,
        wanted: &Wanted<'a>,
        view: &View<'a>,
    ) -> Result<Move<'a>, Stall> {
        let inner_lists = holder.subtree().filter(|it| is_list(*it) && !is_page_holder(*it));
        check_none_hides_rows(inner_lists, wanted)?;
        if let Some(sign) = Signs::of(holder, Axis::Down).among_unscrolled() {
            return Err(still_loading(sign));
        }
        // What a sheet hides is no part of the screen, but it is a part of a list that is named.
        let (hidden, shown): (Vec<_>, Vec<_>) =
            wanted.labels.iter().partition(|label| label.is_obscured());
        // Nor may a record lack a field for being covered.
        let needs_all = self.list.is_named() || matches!(self.reading, Reading::Records(_));
        if needs_all && hidden.into_iter().any(|label| holder.holds(label)) {
            return Err(Stall::not_ready(format!("{holder} is covered, so rows may be missing")));
        }
        let page = Wanted::new(shown).page(holder, Axis::Down, view);
        self.reading.add(holder, Axis::Down, &page, None, view)?;
        self.finish()
    }

    /// Keeps what `page` adds to the last one.
    fn take_in(&mut self, track: Track<'_>, page: &Page, view: &View<'_>) -> Result<(), Stall> {
        let step = match &self.last_page {
            None => None,
            Some(last) if last == page => return Ok(()),
            Some(earlier) => {
                // When a spinner goes and no rows come, the list slips back to fill its place.
                let slip = if self.was_loading { page.slip_from(earlier) } else { None };
                let shift = slip.or_else(|| page.shift_from(earlier, self.expected_shift));
                let why = "the list jumped by more than a page, so rows may be missing";
                Some(Step { earlier, shift: shift.ok_or_else(|| Stall::Failed(why.to_owned()))? })
            }
        };
        if let (None, Reading::Records(records)) = (step, &mut self.reading)
            && !self.rewinds
            && track.has_more(Way::Backward) != Some(false)
        {
            records.start_at(track.axis.span(track.list.visible_bounds()).start);
        }
        self.reading.add(track.list, track.axis, page, step, view)
    }

    /// Checks that a list which a stroke has left as it was is really at its end.
    fn check_end(&self, track: Track<'_>, page: &Page) -> Result<(), Stall> {
        let is_stuck = match track.has_more(self.way) {
            Some(has_more) => has_more,
            None if self.has_moved || self.way == Way::Backward => false,
            // It moves neither way, though it says that it scrolls.
            None => {
                let is_guessed = track.axis == Axis::Down && Axis::is_guessed(track.list);
                is_guessed || (self.rewinds && page.is_full())
            }
        };
        if is_stuck {
            let why = format!(
                "{} has more to show but does not move, so rows may be missing",
                track.list
            );
            return Err(Stall::not_ready(why));
        }
        Ok(())
    }

    /// The next stroke towards the start of the list, or `None` once it is there.
    fn rewind<'a>(
        &mut self,
        track: Track<'a>,
        page: &Page,
        signs: &Signs<'_>,
    ) -> Result<Option<Move<'a>>, Stall> {
        let is_unchanged = self.last_page.as_ref() == Some(page);
        let is_at_start = track.has_more(Way::Backward) == Some(false);
        if let Some(sign) = signs.at_start()
            && (is_at_start || is_unchanged)
        {
            self.was_loading = true;
            return Err(still_loading(sign));
        }
        // Rows that have just come may lie before the ones in view.
        let has_stopped = is_unchanged && !self.was_loading;
        self.was_loading = false;
        if has_stopped {
            self.check_end(track, page)?;
        }
        if has_stopped || is_at_start { Ok(None) } else { self.stroke(track).map(Some) }
    }

    fn stroke<'a>(&mut self, track: Track<'a>) -> Result<Move<'a>, Stall> {
        let whole = if self.way == Way::Forward { Stroke::READ } else { Stroke::PAGE };
        if self.travelled > self.max_scrolls * whole.percent {
            let why = format!("the list did not end within `max_scrolls` ({})", self.max_scrolls);
            return Err(Stall::Failed(why));
        }
        let mut stroke = track.safe(whole, self.way);
        self.expected_shift = track.pixels(stroke);
        // Among equal rows, a shift can be measured only if it is less than one row.
        let overlap = i64::from(track.axis.length(track.area)) - track.pixels(Stroke::READ);
        let period = self.last_page.as_ref().and_then(|page| page.period(overlap));
        if let (Way::Forward, Some(period)) = (self.way, period) {
            stroke = track.within_row(stroke, period);
            self.expected_shift = 0;
        }
        let swipe = track.clear_swipe(stroke, self.way).ok_or_else(|| {
            Stall::Failed(format!(
                "{} is filled by something that scrolls by itself, so rows may be missing",
                track.list
            ))
        })?;
        self.travelled += stroke.percent;
        Ok(Move::prepare(swipe))
    }

    fn finish(&self) -> Result<Move<'static>, Stall> {
        self.reading.finish().map(Move::finished)
    }
}

impl Machine for ReadList {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let wanted = self.wanted(view)?;
        let default = Self::default_list(&wanted, view)?;
        if self.last_page.is_none()
            && let Some(holder) = self.unscrolled(default, &wanted, view)?
        {
            return self.read_unscrolled(holder, &wanted, view);
        }
        let track = ready!(self.list.find_or(default, view));
        let page = wanted.page(track.list, track.axis, view);
        self.has_moved |= self.last_page.as_ref().is_some_and(|last| *last != page);
        let signs = Signs::of(track.list, track.axis);

        if self.way == Way::Backward {
            if let Some(stroke) = self.rewind(track, &page, &signs).transpose() {
                self.last_page = Some(page);
                return stroke;
            }
            self.way = Way::Forward;
            self.travelled = 0;
            self.last_page = None;
        }

        check_none_hides_rows(track.inner_lists(), &wanted)?;
        self.take_in(track, &page, view)?;
        let sign = signs.at_end();
        if self.last_page.as_ref() == Some(&page) {
            self.expected_shift = 0;
            if let Some(sign) = sign {
                self.was_loading = true;
                return Err(still_loading(sign));
            } else if !self.was_loading {
                self.check_end(track, &page)?;
                return self.finish();
            }
        }
        self.was_loading = sign.is_some();
        self.last_page = Some(page);
        self.stroke(track)
    }

    /// Otherwise the rows that were scrolled past would be missing.
    fn can_start_over(&self) -> bool {
        self.rewinds
    }
}

/// Only a part of an inner list is on the screen, and moving the outer one shows no more of it.
fn check_none_hides_rows<'a>(
    mut inner_lists: impl Iterator<Item = Element<'a>>,
    wanted: &Wanted<'a>,
) -> Result<(), Stall> {
    match inner_lists.find(|inner| wanted.count_in(*inner) > 0) {
        Some(inner) => Err(Stall::Failed(format!(
            "{inner} scrolls by itself, so rows may be missing; read it alone with a `target_` \
             field, or leave it out with a field such as `view_id`"
        ))),
        None => Ok(()),
    }
}

fn still_loading(sign: Element<'_>) -> Stall {
    Stall::not_ready(format!("the list is still loading ({sign}), so rows may be missing"))
}
