//! Getting a target to where it can be touched.

use std::time::Duration;

use tapline_device::{
    Action, Element, Found, Point, Reach, Rect, ResolveError, Role, Scene, Selector, WindowKind,
};

use crate::lists::nudge;
use crate::place::Place;
use crate::{Move, Stall, View, Words};

/// A suggestion list may need a moment, and closing the keyboard would dismiss it.
const PATIENCE_BEFORE_CLOSING_KEYBOARD: Duration = Duration::from_secs(1);
const MAX_SCROLLS: u8 = 3;

/// A target that can be touched, or what must be done first.
pub(crate) type Aimed<'a, T> = Result<Result<T, Move<'a>>, Stall>;

/// Unwraps an [`Aimed`], returning early with its stall or its preparation.
macro_rules! ready {
    ($aimed:expr) => {
        match $aimed? {
            Ok(target) => target,
            Err(preparation) => return Ok(preparation),
        }
    };
}
pub(crate) use ready;

/// Gets one target to where it can be touched. It remembers what it has tried, so that the tries
/// are bounded.
#[derive(Debug, Default)]
pub struct Aim {
    /// How many popups there were when the keyboard was last told to close.
    closed_keyboard: Option<usize>,
    scrolls: u8,
}

impl Aim {
    /// The move that does `action` at a free point of the one element that `selector` names, or
    /// what must first be done to uncover it. `verb` tells of it afterwards: "tapped".
    pub fn press<'a>(
        &mut self,
        selector: &Selector,
        view: &View<'a>,
        verb: &str,
        action: impl FnOnce(Point) -> Action,
    ) -> Result<Move<'a>, Stall> {
        let found = ready!(self.find(selector, Role::Any, view));
        let at = ready!(self.touch_match(found, selector, view));
        Ok(Move::Act {
            action: action(at),
            target: Some(found.element),
            detail: described(verb, found),
        })
    }

    /// The one element that `selector` names.
    pub(crate) fn find<'a>(
        &mut self,
        selector: &Selector,
        role: Role,
        view: &View<'a>,
    ) -> Aimed<'a, Found<'a>> {
        match selector.resolve_as(view.screen()?, role) {
            Ok(found) if role == Role::Any && selector.is_negated_in(found.element) => {
                Err(Stall::not_ready(format!(
                    "no element has {selector}; {} says the opposite, so give its whole label if \
                     it is meant",
                    found.element
                )))
            }
            Ok(found) => Ok(Ok(found)),
            Err(error) => {
                // A window that shrinks for the keyboard drops what no longer fits. But Back
                // would close a dropdown instead, and what is sought may well be in that.
                // A flow goes on after an optional miss, and its next Back may be for the keyboard.
                let may_be_hidden = matches!(error, ResolveError::NotFound(_))
                    && !selector.is_maestro()
                    && popups(view.screen()?) == 0
                    && view.waited >= PATIENCE_BEFORE_CLOSING_KEYBOARD;
                let closing = if may_be_hidden { self.close_keyboard(view, None)? } else { None };
                closing.map(Err).ok_or_else(|| Stall::unresolved(selector, &error))
            }
        }
    }

    /// The point at which to touch `element`.
    pub(crate) fn touch<'a>(&mut self, element: Element<'a>, view: &View<'a>) -> Aimed<'a, Point> {
        self.touch_within(element, element.area(), view)
    }

    /// The point at which to touch a match: on the very words, if they are only part of its text.
    /// They may be a link, and the rest of the text a check box.
    pub(crate) fn touch_match<'a>(
        &mut self,
        found: Found<'a>,
        selector: &Selector,
        view: &View<'a>,
    ) -> Aimed<'a, Point> {
        let element = found.element;
        let bytes = selector.words_in(&element.text);
        let follows_other_words = found.partial
            && bytes
                .as_ref()
                .is_some_and(|it| element.text[..it.start].contains(char::is_alphabetic));
        let part = match (bytes, view.words) {
            _ if !found.partial || element.is_editable() => None,
            (Some(bytes), Words::OnRequest) => {
                return Err(Stall::NeedsWords(element.position(), bytes));
            }
            (_, Words::Located(boxes)) => widest_line(boxes),
            _ => None,
        };
        let is_in_box = element.checkable || element.control().is_some_and(|it| it.checkable);
        if part.is_none() && follows_other_words && is_in_box {
            return Err(Stall::not_ready(format!(
                "the words are only a part of {element} and may be a link, but this driver cannot \
                 tell where they are, so a touch could tick the box. To tick it, use \
                 `set_checked` or give the whole label"
            )));
        }
        self.touch_within(element, part.unwrap_or(element.area()), view)
    }

    /// The point at `place` in `element`, which must itself be free.
    pub(crate) fn touch_at<'a>(
        &mut self,
        element: Element<'a>,
        place: Place,
        view: &View<'a>,
    ) -> Aimed<'a, Point> {
        let area = element.area();
        match place.within(area) {
            Some(Point { x, y }) => self.touch_within(element, Rect::new(x, y, x + 1, y + 1), view),
            // An element that a list cuts off, or that is still growing, may yet hold the point.
            None => Err(Stall::not_ready(format!(
                "{place} is outside {element}, which measures {}x{}",
                area.width(),
                area.height()
            ))),
        }
    }

    fn touch_within<'a>(
        &mut self,
        element: Element<'a>,
        part: Rect,
        view: &View<'a>,
    ) -> Aimed<'a, Point> {
        if !element.is_usable() {
            return Err(Stall::not_ready(format!("{element} is disabled")));
        }
        let reach = element.reach_within(part);
        let (why, cover) = match reach {
            Reach::Free(area) => return Ok(Ok(area.center())),
            Reach::Moving => return Err(Stall::not_ready(format!("{element} is still moving"))),
            Reach::UnderKeyboard => ("is under the keyboard".to_owned(), None),
            Reach::OutOfView => ("is out of view".to_owned(), None),
            Reach::Covered(cover) => (format!("is covered by {cover}"), Some(cover.bounds)),
            Reach::UnderWindow(cover) => (format!("is covered by {cover}"), Some(cover.bounds)),
            _ => return Err(Stall::not_ready(format!("{element} has no area on the screen"))),
        };
        let is_keyboards_doing = match reach {
            Reach::UnderKeyboard => true,
            Reach::UnderWindow(_) => false,
            _ => is_by_keyboard(element.scene(), cover.unwrap_or(element.area())),
        };
        let closing =
            if is_keyboards_doing { self.close_keyboard(view, Some(element))? } else { None };
        let preparation = closing.or_else(|| self.scroll(element, cover));
        preparation.map(Err).ok_or_else(|| Stall::not_ready(format!("{element} {why}")))
    }

    /// The part of `element` across which a finger can swipe.
    pub(crate) fn surface<'a>(&mut self, element: Element<'a>, view: &View<'a>) -> Aimed<'a, Rect> {
        let area = element.uncovered_bounds();
        if view.screen()?.keyboard_area().is_some_and(|keyboard| keyboard.overlaps(area)) {
            let closing = self.close_keyboard(view, Some(element))?;
            return closing
                .map(Err)
                .ok_or_else(|| Stall::not_ready(format!("{element} is under the keyboard")));
        }
        Ok(self.touch(element, view)?.map(|_| area))
    }

    pub(crate) fn close_keyboard<'a>(
        &mut self,
        view: &View<'a>,
        target: Option<Element<'a>>,
    ) -> Result<Option<Move<'a>>, Stall> {
        let scene = view.screen()?;
        // A field's dropdown takes the first Back, so its going earns another try.
        let has_tried = self.closed_keyboard.is_some_and(|before| popups(scene) >= before);
        if !scene.keyboard().is_shown() || has_tried {
            return Ok(None);
        }
        self.closed_keyboard = Some(popups(scene));
        Ok(Some(Move::Prepare { action: Action::CloseKeyboard, target }))
    }

    fn scroll<'a>(&mut self, element: Element<'a>, cover: Option<Rect>) -> Option<Move<'a>> {
        if self.scrolls == MAX_SCROLLS {
            return None;
        }
        let action = nudge(element, cover)?;
        self.scrolls += 1;
        Some(Move::Prepare { action, target: Some(element) })
    }
}

/// How many dropdowns and menus lie over the active window. A text cursor's handle is a popup too,
/// but a narrow one.
fn popups(scene: &Scene) -> usize {
    let active = scene.windows().next().and_then(|root| root.drawing_order).unwrap_or_default();
    let above = scene.window_stack().iter().filter(|window| window.layer > active);
    let popups = above.filter(|window| window.kind == WindowKind::App);
    popups.filter(|window| window.bounds.width() > scene.display().width() / 5).count()
}

/// Whether `area` reaches down to the keyboard. A window that shrinks for the keyboard pushes its
/// footer up over its rows, and cuts them off there.
fn is_by_keyboard(scene: &Scene, area: Rect) -> bool {
    let margin = scene.display().height() / 10;
    scene.keyboard_area().is_some_and(|keyboard| area.bottom > keyboard.top.saturating_sub(margin))
}

/// The widest run of characters on one line. The middle of words that wrap can lie on other words.
fn widest_line(characters: &[Rect]) -> Option<Rect> {
    let lines = characters.chunk_by(|one, next| one.top == next.top);
    let lines = lines.filter_map(|line| line.iter().copied().reduce(Rect::union));
    lines.filter(|line| !line.is_empty()).max_by_key(|line| line.width())
}

/// Says what was done to a match, and notes if it was only a partial one, or one of several.
pub(crate) fn described(verb: &str, found: Found<'_>) -> String {
    let mut description = format!("{verb} {}", found.element);
    if found.partial {
        description += " (a partial match)";
    }
    if found.out_of > 1 {
        description += &format!(" (the first of {} matches)", found.out_of);
    }
    description
}
