//! Scrolling, and reading what scrolls.

mod anchors;
mod axis;
mod loading;
mod nudge;
mod pages;
mod read;
mod records;
mod scroll;
mod search;
mod track;
mod wanted;

use tapline_device::{Element, Rect, Role, Scene, Selector};

use self::axis::Axis;
pub(crate) use self::nudge::nudge;
use self::read::ReadList;
use self::scroll::Scroll;
use self::search::ScrollTo;
use self::track::Track;
use crate::aim::{Aim, Aimed};
use crate::arguments::Arguments;
use crate::catalog::common::{
    ArgKind, ArgSpec, FIELD, Medium, QUERY, SelectorSpec, ToolSpec, Trait, arg,
};
use crate::{Stall, View};

pub(crate) const TOOLS: &[ToolSpec] = &[
    ToolSpec::phone("scroll", Medium, "Scrolls a list by most of a page.", |args| {
        Box::new(Scroll::new(args))
    })
    .selectors(&[LIST])
    .args(&[DIRECTION.required()])
    .traits(&[Trait::Navigates, Trait::ChangesScreen])
    .portable(),
    ToolSpec::phone(
        "scroll_to_element",
        Medium,
        "Scrolls until an element is on the screen.",
        |args| Box::new(ScrollTo::new(args)),
    )
    .selectors(&[QUERY, LIST])
    .args(&[
        DIRECTION.default("forward"),
        arg("max_scrolls", ArgKind::within(1, 30), "When to give up.").default("8"),
    ])
    .traits(&[Trait::Navigates, Trait::SeeksUnseen])
    .portable(),
    ToolSpec::phone(
        "read_list",
        Medium,
        "Scrolls a list to its end and collects its texts, or a record of each row.",
        |args| Box::new(ReadList::new(args)),
    )
    .selectors(&[
        SelectorSpec {
            summary: "the elements to read; by default every label",
            required: false,
            ..QUERY
        },
        LIST,
    ])
    .args(&[
        arg(
            "fields",
            ArgKind::Object,
            "A selector for each name, such as `{\"amount\": {\"view_id\": \"sum\"}}`. Each row then \
             gives one object.",
        )
        .of_selectors(),
        arg("max_scrolls", ArgKind::within(1, 1_000), "When to give up.").default("50"),
        arg("rewind", ArgKind::Boolean, "Whether to scroll back to the top first.").default("true"),
    ])
    .rule(records::check_call)
    .traits(&[Trait::Reads, Trait::ExtractsText, Trait::SeeksSeveral, Trait::SeeksUnseen, Trait::Occasional]),
];

const LIST: SelectorSpec = SelectorSpec { summary: "the list; by default the largest", ..FIELD };
const DIRECTION: ArgSpec =
    arg("direction", ArgKind::Choice(&["forward", "backward"]), "`forward` goes towards the end.");

/// A way through a list. Forward is towards its end, in either reading direction.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Forward,
    Backward,
}

impl Way {
    fn of(args: Arguments<'_>) -> Self {
        if args.is("direction", "forward") { Self::Forward } else { Self::Backward }
    }

    fn reversed(self) -> Self {
        match self {
            Self::Forward => Self::Backward,
            Self::Backward => Self::Forward,
        }
    }
}

/// The list that a call is about.
struct List {
    selector: Selector,
    aim: Aim,
    known: Option<KnownList>,
}

/// What the first look told about a list. The label that named it may scroll away, and later
/// pages may show too little to tell its axis.
struct KnownList {
    view_id: String,
    class_name: String,
    bounds: Rect,
    axis: Axis,
    has_body: bool,
}

impl KnownList {
    fn find_in<'a>(&self, scene: &'a Scene) -> Option<Element<'a>> {
        let alike = scene.elements().filter(|element| {
            element.scrollable
                && element.view_id == self.view_id
                && element.class_name == self.class_name
                && element.bounds.overlaps(self.bounds)
        });
        alike.min_by_key(|list| {
            list.bounds.union(self.bounds).area() - list.bounds.intersection(self.bounds).area()
        })
    }
}

impl List {
    fn new(args: Arguments<'_>) -> Self {
        Self { selector: args.selector("target_"), aim: Aim::default(), known: None }
    }

    fn is_named(&self) -> bool {
        !self.selector.is_empty()
    }

    /// Finds the list. If the call names none, it is the main one of the screen.
    fn find<'a>(&mut self, view: &View<'a>) -> Aimed<'a, Track<'a>> {
        let main = main_list(view.screen()?.elements());
        self.find_or(main, view)
    }

    fn find_or<'a>(
        &mut self,
        default: Option<Element<'a>>,
        view: &View<'a>,
    ) -> Aimed<'a, Track<'a>> {
        let scene = view.screen()?;
        let list = match self.known.as_ref().and_then(|known| known.find_in(scene)) {
            Some(list) => list,
            None if self.is_named() => match self.aim.find(&self.selector, Role::List, view)? {
                Ok(found) => found.element,
                Err(preparation) => return Ok(Err(preparation)),
            },
            None => default.ok_or_else(|| Stall::not_ready("nothing on the screen scrolls"))?,
        };
        let area = match self.aim.surface(list, view)? {
            Ok(area) => area,
            Err(preparation) => return Ok(Err(preparation)),
        };
        // A pager is turned only if it is named: it may merely hold the page that is meant.
        let is_left_unturned = axis::is_page_holder(list) && !self.is_named();
        let known = self.known.get_or_insert_with(|| KnownList {
            view_id: list.view_id.clone(),
            class_name: list.class_name.clone(),
            bounds: list.bounds,
            axis: if is_left_unturned { Axis::Down } else { Axis::of(list) },
            has_body: track::body_of(list).is_some(),
        });
        let body = if known.has_body { track::body_of(list) } else { None };
        Ok(Ok(Track { list, body, area, axis: known.axis }))
    }
}

/// The largest upright list among `elements`, or else the largest sideways one.
fn main_list<'a>(elements: impl Iterator<Item = Element<'a>>) -> Option<Element<'a>> {
    let lists = elements.filter(|element| is_list(*element));
    lists.max_by_key(|list| (Axis::of(*list) == Axis::Down, list.visible_bounds().area()))
}

/// A closed dropdown says that it scrolls, but a finger cannot move it.
fn is_list(element: Element<'_>) -> bool {
    element.scrollable && !element.class_name.ends_with("Spinner")
}
