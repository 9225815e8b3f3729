//! Tools that read the screen and change nothing.

use regex::Regex;
use serde_json::{Value, json};
use tapline_device::{Element, Role, Selector};

use crate::aim::described;
use crate::arguments::Arguments;
use crate::catalog::common::{ArgKind, ArgRole, Low, QUERY, ToolSpec, Trait, arg};
use crate::machine::Machine;
use crate::patience::WITHIN;
use crate::{Move, Output, REDACTED, Stall, View, template};

pub(crate) const TOOLS: &[ToolSpec] = &[
    ToolSpec::phone("observe_screen", Low, "Reads the screen as a redacted tree of text.", |_| {
        Box::new(Observe::Outline)
    })
    .traits(OVERVIEW)
    .portable(),
    ToolSpec::phone(
        "observe_screen_context",
        Low,
        "Reads the screen as a redacted list of elements.",
        |_| Box::new(Observe::Elements),
    )
    .traits(OVERVIEW)
    .portable(),
    ToolSpec::phone(
        "get_foreground_app",
        Low,
        "Reads the package, label, window title and activity in front.",
        |_| Box::new(ForegroundApp),
    )
    .traits(OVERVIEW)
    .portable(),
    ToolSpec::phone(
        "find_element",
        Low,
        "Lists the matching elements, best first; succeeds with none.",
        |args| Box::new(FindElement::new(args)),
    )
    .selectors(&[QUERY])
    .args(&[arg("limit", ArgKind::within(1, 25), "The most matches to list.")
        .default("5")
        .role(ArgRole::Tuning)])
    .traits(&[
        Trait::Reads,
        Trait::Surveys,
        Trait::SeeksSeveral,
        Trait::SeeksUnseen,
        Trait::Occasional,
    ])
    .portable(),
    ToolSpec::phone("read_text", Low, "Reads one element's text as shown.", |args| {
        Box::new(ReadText::new(args))
    })
    .selectors(&[QUERY])
    .args(&[
        arg(
            "pattern",
            ArgKind::Regex,
            "Keeps this regular expression's first group, or its whole match.",
        ),
        WITHIN,
    ])
    .traits(&[Trait::Reads, Trait::ExtractsText]),
    ToolSpec::phone(
        "screenshot",
        Low,
        "Keeps a picture of the screen, unless it shows a secret.",
        |_| Box::new(Screenshot),
    )
    .traits(&[Trait::TakesPicture, Trait::NeedlessToModels]),
];

const OVERVIEW: &[Trait] = &[Trait::Reads, Trait::Surveys, Trait::NeedlessToModels];

fn as_json(element: Element<'_>) -> Value {
    json!({
        "node_id": element.node_id(),
        "text": element.text,
        "content_description": element.content_description,
        "view_id": element.view_id,
        "class_name": element.class_name,
        "bounds": element.bounds.to_string(),
        "state": element.traits(),
    })
}

enum Observe {
    Outline,
    Elements,
}

impl Machine for Observe {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let scene = view.censored_screen()?;
        let notable = || scene.elements().filter(|element| element.is_notable());
        let value = match self {
            Self::Outline => Value::from(scene.outline()),
            Self::Elements => notable().map(as_json).collect(),
        };
        let detail = format!("{} shows {} elements", scene.package(), notable().count());
        Ok(Move::finished(Output::saying(detail).with_value(value)))
    }
}

struct ForegroundApp;

impl Machine for ForegroundApp {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let (apps, scene) = (view.installed_apps()?, view.censored_screen()?);
        let package = scene.package();
        let value = json!({
            "package": package,
            "label": apps.iter().find(|app| app.package == package).and_then(|app| app.label.as_ref()),
            "window_title": scene.foreground().window_title,
            "activity": scene.foreground().activity,
        });
        Ok(Move::finished(Output::saying(format!("{package} is in front")).with_value(value)))
    }
}

struct FindElement {
    selector: Selector,
    limit: usize,
}

impl FindElement {
    fn new(args: Arguments<'_>) -> Self {
        Self { selector: args.selector(""), limit: args.number("limit") }
    }
}

impl Machine for FindElement {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let matches = self
            .selector
            .find_all(view.screen()?)
            .map_err(|error| Stall::Failed(error.to_string()))?;
        let censored = view.censored_screen()?;
        let listed = matches.iter().take(self.limit);
        let value: Value = listed
            .filter_map(|found| censored.elements().nth(found.element.position()))
            .map(as_json)
            .collect();
        let detail = format!("found {} with {}", matches.len(), self.selector);
        Ok(Move::finished(Output::saying(detail).with_value(value)))
    }
}

struct ReadText {
    selector: Selector,
    pattern: Option<Regex>,
}

impl ReadText {
    fn new(args: Arguments<'_>) -> Self {
        let pattern = args.has("pattern").then(|| Regex::new(args.verbatim("pattern")).ok());
        Self { selector: args.selector(""), pattern: pattern.flatten() }
    }
}

impl Machine for ReadText {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let found = self
            .selector
            .resolve_as(view.screen()?, Role::Text)
            .map_err(|e| Stall::unresolved(&self.selector, &e))?;
        let element = found.element;
        // A web page's text may be read out of view. Inverted bounds mark a row that a list has let go.
        if element.is_obscured() && !self.selector.is_maestro() {
            return Err(Stall::not_ready(format!("{element} is behind something else")));
        } else if element.bounds.bottom < element.bounds.top
            || element.bounds.right < element.bounds.left
        {
            return Err(Stall::not_ready(format!("{element} is out of view")));
        }
        let labels = if self.selector.is_maestro() {
            vec![element.node().maestro_text()]
        } else if element.is_editable() {
            vec![element.node().value()]
        } else if element.is_labelled() {
            vec![element.node().label()]
        } else {
            let inside = element.subtree().filter(|inner| inner.is_labelled());
            inside.map(|inner| inner.node().label()).collect()
        };
        let real = labels.join("\n");
        // Censored first, or a pattern could lift part of a secret.
        let censored: Vec<_> = labels.iter().map(|label| view.censored_label(label)).collect();
        // A secret may run on from one label into the next.
        let mut text = view.censored_output(&censored.join("\n"));
        if let Some(pattern) = &self.pattern {
            let unmatched =
                || Stall::not_ready(format!("{element} does not match the pattern `{pattern}`"));
            let kept = captured(pattern, &text).ok_or_else(unmatched)?;
            // A pattern would keep a part of a mask, or some later text in place of what is masked.
            let is_masked = |text: &str| {
                text.contains(REDACTED) || template::placeholders(text).next().is_some()
            };
            if is_masked(&text) && !is_masked(kept) && captured(pattern, &real) != Some(kept) {
                return Err(Stall::Failed(format!("the pattern `{pattern}` would read a secret")));
            }
            text = kept.to_owned();
        }
        Ok(Move::Finished {
            output: Output::saying(described("read", found)).with_value(text),
            target: Some(element),
        })
    }
}

/// The pattern's first group, or all that it matches if it has none.
fn captured<'t>(pattern: &Regex, text: &'t str) -> Option<&'t str> {
    let groups = pattern.captures(text)?;
    Some(groups.get(usize::from(groups.len() > 1)).map_or("", |kept| kept.as_str()))
}

struct Screenshot;

impl Machine for Screenshot {
    fn next<'a>(&mut self, _: &View<'a>) -> Result<Move<'a>, Stall> {
        Ok(Move::finished(Output { wants_screenshot: true, ..Output::saying("took a screenshot") }))
    }
}
