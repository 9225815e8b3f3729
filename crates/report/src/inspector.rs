//! A page for finding out how to name what is on a screen.

use std::cmp::Reverse;

use askama::Template;
use tapline_device::text::clipped;
use tapline_device::{Element, Scene};

use crate::ReportError;
use crate::page::{Page, render};
use crate::picture::{Gallery, Picture, is_off_screen};
use crate::shared::{StepWriter, SuggestedStep};

const MAX_ELEMENTS: usize = 5_000;
const MAX_LABEL_CHARS: usize = 200;
const MAX_INDENT: usize = 12;

/// One HTML file on which a click on an element, in the picture or the tree, gives workflow steps
/// with a selector that finds that element alone. With no `screenshot` PNG it draws a wireframe.
pub fn inspector(scene: &Scene, screenshot: Option<&[u8]>) -> Result<String, ReportError> {
    let mut gallery = Gallery::default();
    let picture = gallery.add(Some(scene), screenshot)?;
    let writer = StepWriter::new(scene);
    let mut notable = scene.elements().filter(|element| element.is_notable());
    let mut open: Vec<Element<'_>> = Vec::new();
    let mut items = Vec::new();
    for element in notable.by_ref().take(MAX_ELEMENTS) {
        open.retain(|outer| outer.holds(element));
        items.push(Item {
            element,
            indent: open.len().min(MAX_INDENT),
            label: clipped(element.label(), MAX_LABEL_CHARS),
            is_off_screen: is_off_screen(element),
            attributes: attributes(element),
            steps: writer.steps_for(element),
        });
        open.push(element);
    }
    // The smallest are drawn last, so that they get the click.
    let mut areas: Vec<_> = items.iter().map(|item| item.element).collect();
    areas.retain(|element| !element.visible_bounds().is_empty());
    areas.sort_by_key(|element| Reverse(element.bounds.area()));

    let title = Some(scene.package()).filter(|name| !name.is_empty()).unwrap_or("Screen");
    let style = include_str!("../assets/inspector.css");
    let page = Page::new(title.to_owned(), style, include_str!("../assets/inspector.js"));
    render(&Inspector { page, gallery, picture, areas, items, left_out: notable.count() })
}

#[derive(Template)]
#[template(path = "inspector.html")]
struct Inspector<'a> {
    page: Page,
    gallery: Gallery,
    picture: Option<Picture>,
    areas: Vec<Element<'a>>,
    items: Vec<Item<'a>>,
    left_out: usize,
}

struct Item<'a> {
    element: Element<'a>,
    indent: usize,
    label: String,
    is_off_screen: bool,
    attributes: Vec<(&'static str, String)>,
    steps: Vec<SuggestedStep>,
}

fn attributes(element: Element<'_>) -> Vec<(&'static str, String)> {
    let mut attributes = vec![
        ("text", element.text.clone()),
        ("hint", element.hint.clone().unwrap_or_default()),
        ("content_description", element.content_description.clone()),
        ("view_id", element.view_id.clone()),
        ("class_name", element.class_name.clone()),
        ("bounds", element.bounds.to_string()),
        ("node_id", element.node_id()),
        ("state", element.traits().join(", ")),
    ];
    attributes.retain(|(_, value)| !value.is_empty());
    attributes
}
