//! Scrolling, and reading what scrolls.

mod pages;

use std::collections::HashSet;
use std::time::Duration;

use tapline_device::{Action, Element, Fingerprint, Reach, Rect, Role, Selector};

use self::pages::Page;
use crate::aim::{Aim, Aimed, along, described, ready};
use crate::arguments::Arguments;
use crate::machine::Machine;
use crate::{Move, Output, Stall, View};

/// A stroke through the middle of a list: so many percent of its height, in so long. Slow strokes
/// fling less, so that pages overlap.
#[derive(Clone, Copy)]
struct Stroke(i32, Duration);

const PAGE: Stroke = Stroke(60, Duration::from_millis(500));
const SEARCH: Stroke = Stroke(50, Duration::from_millis(800));
const READ: Stroke = Stroke(40, Duration::from_millis(1_200));

fn is_sideways(list: Element<'_>) -> bool {
    ["Horizontal", "Pager"].iter().any(|kind| list.class_name.contains(kind))
}

impl Stroke {
    fn across(self, Track { area, is_sideways, .. }: Track<'_>, forward: bool) -> Action {
        let Self(percent, duration) = self;
        let at =
            |percent| if is_sideways { along(area, percent, 50) } else { along(area, 50, percent) };
        let (late, early) = (at(50 + percent / 2), at(50 - percent / 2));
        let (from, to) = if forward { (late, early) } else { (early, late) };
        Action::Swipe { from, to, duration }
    }
}

/// A list, and where and which way a finger can stroke it.
#[derive(Clone, Copy)]
struct Track<'a> {
    list: Element<'a>,
    area: Rect,
    is_sideways: bool,
}

/// The list that a call is about.
struct List {
    selector: Selector,
    aim: Aim,
}

impl List {
    fn new(args: Arguments<'_>) -> Self {
        Self { selector: args.selector("target_"), aim: Aim::default() }
    }

    fn find<'a>(&mut self, view: &View<'a>) -> Aimed<'a, Track<'a>> {
        let list = if self.selector.is_empty() {
            let lists = view.screen()?.elements().filter(|element| element.scrollable);
            let largest =
                lists.max_by_key(|list| (!is_sideways(*list), list.visible_bounds().area()));
            largest.ok_or_else(|| Stall::not_ready("nothing on the screen scrolls"))?
        } else {
            match self.aim.find(&self.selector, Role::List, view)? {
                Ok(found) => found.element,
                Err(preparation) => return Ok(Err(preparation)),
            }
        };
        // A pager is turned only if it is named: it may merely hold the page that is meant.
        let is_sideways = is_sideways(list) && !self.selector.is_empty();
        Ok(self.aim.surface(list, view)?.map(|area| Track { list, area, is_sideways }))
    }
}

pub(crate) struct Scroll {
    list: List,
    forward: bool,
}

impl Scroll {
    pub(crate) fn new(args: Arguments<'_>) -> Self {
        Self { list: List::new(args), forward: args.is("direction", "forward") }
    }
}

impl Machine for Scroll {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let track @ Track { list, .. } = ready!(self.list.find(view));
        let detail =
            format!("scrolled {list} {}", if self.forward { "forward" } else { "backward" });
        Ok(Move::Act { action: PAGE.across(track, self.forward), target: Some(list), detail })
    }
}

pub(crate) struct ScrollTo {
    sought: Selector,
    list: List,
    forward: bool,
    max_scrolls: u32,
    scrolls: u32,
    scrolled_from: Option<Fingerprint>,
}

impl ScrollTo {
    pub(crate) fn new(args: Arguments<'_>) -> Self {
        Self {
            sought: args.selector(""),
            list: List::new(args),
            forward: args.is("direction", "forward"),
            max_scrolls: args.number("max_scrolls"),
            scrolls: 0,
            scrolled_from: None,
        }
    }
}

impl Machine for ScrollTo {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let matches = self
            .sought
            .find_all(view.screen()?)
            .map_err(|e| Stall::unresolved(&self.sought, &e))?;
        let is_in_view =
            |element: Element<'_>| !matches!(element.reach(), Reach::NoArea | Reach::OutOfView);
        if let Some(found) = matches.into_iter().find(|found| is_in_view(found.element)) {
            let output =
                Output::saying(described(&format!("after {} scrolls, found", self.scrolls), found));
            return Ok(Move::Finished { output, target: None });
        }
        let screen = view.screen_fingerprint()?;
        let missing = |why: &str| format!("no element has {} {why}", self.sought);
        if self.scrolled_from == Some(screen) {
            // A list that loads more as it ends gets until the timeout to do so.
            let sought = self.sought.sought().to_owned();
            return Err(Stall::NotReady { why: missing("up to the end of the list"), sought });
        } else if self.scrolls == self.max_scrolls {
            return Err(Stall::Failed(missing(&format!(
                "within `max_scrolls` ({})",
                self.max_scrolls
            ))));
        }
        let track = ready!(self.list.find(view).map_err(|stall| match stall {
            Stall::NotReady { why, .. } => {
                Stall::NotReady {
                    why: missing(&format!("and {why}")),
                    sought: self.sought.sought().to_owned(),
                }
            }
            other => other,
        }));
        self.scrolls += 1;
        self.scrolled_from = Some(screen);
        Ok(Move::prepare(SEARCH.across(track, self.forward)))
    }
}

pub(crate) struct ReadList {
    items: Selector,
    list: List,
    max_scrolls: u32,
    scrolls: u32,
    rewinding: bool,
    last_page: Option<Page>,
    texts: Vec<String>,
}

impl ReadList {
    pub(crate) fn new(args: Arguments<'_>) -> Self {
        Self {
            items: args.selector(""),
            list: List::new(args),
            max_scrolls: args.number("max_scrolls"),
            scrolls: 0,
            rewinding: args.is("rewind", "true"),
            last_page: None,
            texts: Vec::new(),
        }
    }

    fn page(&self, list: Element<'_>, area: Rect, view: &View<'_>) -> Result<Page, Stall> {
        let wanted =
            self.items.find_every(list.scene()).map_err(|e| Stall::unresolved(&self.items, &e))?;
        let wanted: HashSet<_> = wanted.iter().map(|found| found.element.position()).collect();
        let is_wanted = |element: Element<'_>| wanted.contains(&element.position());
        Ok(Page::new(list, area, |element| {
            is_wanted(element).then(|| view.censored_label(element.label()))
        }))
    }

    /// A list that fits on the screen is not reported as scrollable, so it is read as it stands.
    fn unscrolled<'a>(&self, view: &View<'a>) -> Result<Option<Element<'a>>, Stall> {
        let scene = view.screen()?;
        let selector = &self.list.selector;
        Ok(if self.last_page.is_some() {
            None
        } else if selector.is_empty() {
            scene
                .windows()
                .next()
                .filter(|_| !scene.elements().any(|e| e.scrollable && !is_sideways(e)))
        } else {
            selector
                .resolve(scene)
                .ok()
                .map(|found| found.element)
                .filter(|e| !e.lineage().any(|e| e.scrollable))
        })
    }

    fn finish(&mut self) -> Move<'static> {
        let texts = std::mem::take(&mut self.texts);
        Move::finished(Output::saying(format!("read {} texts", texts.len())).with_value(texts))
    }
}

impl Machine for ReadList {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        if let Some(holder) = self.unscrolled(view)? {
            self.texts = self.page(holder, holder.bounds, view)?.texts().collect();
            return Ok(self.finish());
        }
        let track @ Track { list, area, .. } = ready!(self.list.find(view));
        if track.is_sideways {
            return Err(Stall::Failed(format!(
                "{list} scrolls sideways, and only upright lists can be read"
            )));
        }
        let page = self.page(list, list.visible_bounds(), view)?;
        let last_page = self.last_page.take();
        let has_stopped = last_page.as_ref() == Some(&page);
        if self.rewinding && has_stopped {
            (self.rewinding, self.scrolls) = (false, 0);
            self.texts.extend(page.texts());
        } else if has_stopped {
            return Ok(self.finish());
        } else if let (false, Some(last_page)) = (self.rewinding, last_page) {
            let lost = || {
                Stall::Failed(
                    "the list jumped by more than a page, so rows may be missing".to_owned(),
                )
            };
            self.texts.extend(
                page.texts_after(&last_page, area.height() / 100 * READ.0).ok_or_else(lost)?,
            );
        } else if !self.rewinding {
            self.texts.extend(page.texts());
        }
        if self.scrolls > self.max_scrolls {
            return Err(Stall::Failed(format!(
                "the list did not end within `max_scrolls` ({})",
                self.max_scrolls
            )));
        }
        self.scrolls += 1;
        self.last_page = Some(page);
        let stroke = if self.rewinding { PAGE } else { READ };
        Ok(Move::prepare(stroke.across(track, !self.rewinding)))
    }

    /// Otherwise the rows that were scrolled past would be missing.
    fn can_start_over(&self) -> bool {
        self.rewinding
    }
}
