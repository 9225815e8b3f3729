//! Text fields and the keyboard.

pub(crate) mod cursor;
mod formatted;
mod read_back;

use std::time::Duration;

use tapline_device::{Action, Element, Role, Scene, Selector};

use self::read_back::{Typed, is_masked};
use crate::aim::{Aim, Aimed, described, ready};
use crate::arguments::Arguments;
use crate::catalog::common::{
    ANY, ArgKind, ArgRole, FIELD, Low, Medium, PRESSED, SelectorSpec, ToolSpec, Trait, arg, timeout,
};
use crate::machine::{Machine, Spot};
use crate::{Delivered, Move, Output, Stall, ToolCall, Variables, View, template};

pub(crate) const TOOLS: &[ToolSpec] = &[
    ToolSpec::phone("focus_input", Medium, "Gives a text field the focus.", |args| {
        Box::new(Focus::new(args))
    })
    .selectors(&[PRESSED])
    .traits(&[Trait::Navigates, Trait::Occasional])
    .portable(),
    ToolSpec::phone(
        "type_text",
        Medium,
        "Replaces a field's content, and reads it back.",
        |args| Box::new(Type::new(args)),
    )
    .selectors(&[FIELD])
    .args(&[
        arg(
            "text",
            ArgKind::Text,
            "The new content. A placeholder with a blank value clears the field.",
        )
        .required()
        .role(ArgRole::Typed),
        arg(
            "verify",
            ArgKind::Choice(&["exact", "alnum", "none"]),
            "How to read it back; `alnum` suits a field that formats what is typed.",
        )
        .default("exact")
        .added(),
    ])
    .demands(typing_of)
    .portable(),
    ToolSpec::phone("clear_text", Medium, "Empties a field.", |args| Box::new(Type::new(args)))
        .selectors(&[SelectorSpec { single_name: true, ..FIELD }])
        .traits(&[Trait::Occasional])
        .portable(),
    ToolSpec::phone(
        "dismiss_keyboard",
        Low,
        "Closes the keyboard if it is up; never navigates.",
        |_| Box::new(DismissKeyboard),
    )
    .args(&[timeout(ArgKind::clamped(ANY, 50, 500), "How long it may take to go.").default("500")])
    .traits(&[Trait::Navigates, Trait::Occasional])
    .portable(),
];

/// The typing that a call as written will come to, as far as `variables` tell.
fn typing_of(call: &ToolCall, variables: &Variables) -> Option<Action> {
    let text = template::fill_known(call.args.get("text")?, variables).ok()?;
    Some(Action::ReplaceText { text: as_typed(&text), existing_chars: 0 })
}

const MAX_FOCUS_TAPS: u8 = 3;
const TIME_TO_FOCUS: Duration = Duration::from_millis(1_500);

fn focused_field(scene: &Scene) -> Option<Element<'_>> {
    scene.elements().find(|element| element.focused && element.is_editable())
}

/// The field that was at `spot`. Its text has changed since, and the keyboard may have moved it.
fn field_at<'a>(scene: &'a Scene, spot: &Spot) -> Option<Element<'a>> {
    let alike: Vec<_> =
        scene.elements().filter(|e| e.is_editable() && e.view_id == spot.view_id).collect();
    if let ([only], false) = (alike.as_slice(), spot.view_id.is_empty()) {
        return Some(*only);
    }
    let find = |test: &dyn Fn(&Element<'a>) -> bool| alike.iter().copied().find(test);
    let same_place = scene.element(&spot.node_id);
    let focused = find(&|field| field.focused);
    // The focus may have passed on along the line, to another box or to a twin.
    let is_on_focused_line = |field: &Element<'a>| focused.is_some_and(|it| is_level(it, *field));
    find(&|field| field.bounds == spot.bounds && Some(*field) == same_place)
        .or_else(|| {
            find(&|field| field.bounds.left == spot.bounds.left && is_on_focused_line(field))
        })
        .or(focused)
        .or_else(|| find(&|field| Some(*field) == same_place))
}

fn is_level(one: Element<'_>, other: Element<'_>) -> bool {
    one.bounds.top < other.bounds.bottom && other.bounds.top < one.bounds.bottom
}

fn acted_on<'a>(delivered: &Delivered<'_>, scene: &'a Scene) -> Option<Element<'a>> {
    field_at(scene, delivered.before.target.as_ref()?)
}

/// Names a field without quoting what it holds.
fn name_of(field: Element<'_>) -> String {
    let names = [
        field.hint.as_deref().unwrap_or_default(),
        &field.content_description,
        field.short_view_id(),
    ];
    let name = names.into_iter().find(|name| !name.is_empty());
    name.map_or_else(
        || format!("the field at {}", field.bounds),
        |name| format!("the field \"{name}\""),
    )
}

struct Focus {
    selector: Selector,
    aim: Aim,
}

impl Focus {
    fn new(args: Arguments<'_>) -> Self {
        Self { selector: args.selector(""), aim: Aim::default() }
    }
}

impl Machine for Focus {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let found = ready!(self.aim.find(&self.selector, Role::Field, view));
        let target = Some(found.element);
        if found.element.focused && view.screen()?.keyboard().is_shown() {
            return Ok(Move::Finished {
                output: Output::saying(described("already focused:", found)),
                target,
            });
        }
        let at = ready!(self.aim.touch(found.element, view));
        Ok(Move::Act { action: Action::Tap(at), target, detail: described("focused", found) })
    }

    fn check(&self, delivered: &Delivered<'_>, view: &View<'_>) -> Result<Output, Stall> {
        let scene = view.screen()?;
        // A search box may hand over to a field on a page of its own.
        let field = acted_on(delivered, scene).or_else(|| focused_field(scene));
        if delivered.has_expectation || field.is_some_and(|field| field.focused) {
            return Ok(Output::default());
        }
        Err(Stall::not_ready("the field did not take the focus"))
    }

    fn only_sets_state(&self) -> bool {
        true
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verify {
    Exact,
    Alnum,
    None,
}

struct Type {
    selector: Selector,
    text: String,
    verify: Verify,
    aim: Aim,
    /// The field that was tapped to focus it, when, and how often.
    tapped: Option<(Spot, Duration, u8)>,
    /// What the field showed before. It is lost in a restart, because it is never journaled.
    earlier_text: Option<String>,
}

impl Type {
    fn new(args: Arguments<'_>) -> Self {
        let verify = match args.text("verify").to_ascii_lowercase().as_str() {
            "alnum" => Verify::Alnum,
            "none" => Verify::None,
            _ => Verify::Exact,
        };
        Self {
            selector: args.selector("target_"),
            text: as_typed(args.verbatim("text")),
            verify,
            aim: Aim::default(),
            tapped: None,
            earlier_text: None,
        }
    }

    fn field<'a>(&mut self, view: &View<'a>) -> Aimed<'a, Element<'a>> {
        let scene = view.screen()?;
        if self.selector.is_empty() {
            let why =
                "no text field has the focus; name one with `target_text` or `target_view_id`";
            return focused_field(scene).map(Ok).ok_or_else(|| Stall::not_ready(why));
        }
        // The hint by which a field was found may vanish once it has the focus.
        let is_lost = self.selector.resolve_as(scene, Role::Field).is_err();
        let tapped = self.tapped.as_ref().and_then(|(spot, ..)| field_at(scene, spot));
        match tapped.filter(|field| is_lost && field.focused) {
            Some(field) => Ok(Ok(field)),
            None => {
                Ok(self.aim.find(&self.selector, Role::Field, view)?.map(|found| found.element))
            }
        }
    }

    fn check_cleared(&self, field: Element<'_>) -> Result<Output, Stall> {
        let shown = field.value();
        let is_remnant = |earlier: &String| earlier != shown && earlier.starts_with(shown);
        if shown.is_empty() {
            Ok(Output::default())
        } else if field.hint.is_some()
            || is_masked(shown)
            || self.earlier_text.as_ref().is_some_and(is_remnant)
        {
            Err(Stall::not_ready(format!("{} still holds text", name_of(field))))
        } else {
            Ok(Output::saying(
                "this phone reports no hints, so what the field shows is taken for its hint",
            ))
        }
    }
}

/// A blank text clears the field.
fn as_typed(text: &str) -> String {
    if text.trim().is_empty() { String::new() } else { text.replace("\r\n", "\n") }
}

impl Machine for Type {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let field = ready!(self.field(view));
        let target = Some(field);
        if !field.focused {
            let taps = self.tapped.as_ref().map_or(0, |(_, _, taps)| *taps);
            let is_recent =
                self.tapped.as_ref().is_some_and(|(_, at, _)| view.waited < *at + TIME_TO_FOCUS);
            if is_recent || taps == MAX_FOCUS_TAPS {
                return Err(Stall::not_ready(format!(
                    "{} does not take the focus",
                    name_of(field)
                )));
            }
            let at = ready!(self.aim.touch(field, view));
            self.tapped = Some((Spot::of(field), view.waited, taps + 1));
            return Ok(Move::Prepare { action: Action::Tap(at), target });
        }
        self.earlier_text = Some(field.text.clone());
        // A hint counts too, since the field may really hold those words.
        let existing_chars = field.text.encode_utf16().count();
        let verb = if self.text.is_empty() { "cleared" } else { "typed into" };
        let action = Action::ReplaceText { text: self.text.clone(), existing_chars };
        Ok(Move::Act { action, target, detail: format!("{verb} {}", name_of(field)) })
    }

    fn check(&self, delivered: &Delivered<'_>, view: &View<'_>) -> Result<Output, Stall> {
        if self.verify == Verify::None {
            return Ok(Output::saying("not read back"));
        }
        match acted_on(delivered, view.screen()?) {
            Some(field) if self.text.is_empty() => self.check_cleared(field),
            // A PIN field that submits by itself may be empty again, ready for the next PIN.
            Some(field)
                if delivered.expects_news() && field.password && field.value().is_empty() =>
            {
                Ok(Output::saying("the field is empty, so it was not read back"))
            }
            Some(field) => Typed { text: &self.text, verify: self.verify }.check(field, view),
            None if delivered.has_expectation => {
                Ok(Output::saying("the field is gone, so it was not read back"))
            }
            None => Err(Stall::not_ready(
                "the field is gone, so it cannot be read back; if typing moves on by itself, give an `expected_state`",
            )),
        }
    }

    fn foreseen_action(&self) -> Option<Action> {
        Some(Action::ReplaceText { text: self.text.clone(), existing_chars: 0 })
    }

    /// Typing is not: a PIN field submits by itself, and would count two attempts.
    fn only_sets_state(&self) -> bool {
        self.text.is_empty()
    }
}

struct DismissKeyboard;

impl Machine for DismissKeyboard {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        Ok(if view.screen()?.keyboard().is_shown() {
            Move::act(Action::CloseKeyboard, "closed the keyboard")
        } else {
            Move::finished(Output::saying("the keyboard was not up"))
        })
    }

    fn check(&self, _: &Delivered<'_>, view: &View<'_>) -> Result<Output, Stall> {
        if view.screen()?.keyboard().is_shown() {
            return Err(Stall::not_ready("the keyboard is still up"));
        }
        Ok(Output::default())
    }

    fn only_sets_state(&self) -> bool {
        true
    }
}
