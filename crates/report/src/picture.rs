//! Pictures of screens: a screenshot, or a wireframe where there is none.

use std::collections::HashMap;
use std::io::Cursor;

use askama::Template;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use tapline_device::text::clipped;
use tapline_device::{Element, Rect, Scene};

use crate::ReportError;
use crate::page::render;
use crate::shared::BASE_CSS;

const MAX_SHAPES: usize = 1_000;

/// A page's pictures as SVG symbols, each kept once however often it is shown.
#[derive(Default)]
pub(crate) struct Gallery {
    numbers: HashMap<String, usize>,
}

/// One of a [`Gallery`]'s pictures.
pub(crate) struct Picture {
    pub(crate) number: usize,
    /// What it shows, in the coordinates of elements' bounds.
    pub(crate) space: Rect,
    pub(crate) is_wireframe: bool,
}

impl Gallery {
    /// The screenshot if it is a PNG, else a wireframe of the scene, else nothing.
    pub(crate) fn add(
        &mut self,
        scene: Option<&Scene>,
        screenshot: Option<&[u8]>,
    ) -> Result<Option<Picture>, ReportError> {
        let display = scene.map(Scene::display).filter(|display| !display.is_empty());
        let screenshot = screenshot.and_then(|png| Some((png, picture_space(scene, png)?)));
        let (markup, space) = match (screenshot, scene.zip(display)) {
            (Some((png, space)), _) => {
                let data = STANDARD.encode(png);
                let image = format!(
                    r#"<image width="100%" height="100%" preserveAspectRatio="none" href="data:image/png;base64,{data}"/>"#
                );
                (image, space)
            }
            (None, Some((scene, display))) => (render(&Wireframe::of(scene))?, display),
            (None, None) => return Ok(None),
        };
        let next = self.numbers.len();
        let number = *self.numbers.entry(markup).or_insert(next);
        Ok(Some(Picture { number, space, is_wireframe: screenshot.is_none() }))
    }

    /// Each picture's number and markup.
    pub(crate) fn symbols(&self) -> Vec<(usize, &str)> {
        let mut symbols: Vec<_> = self.numbers.iter().map(|(svg, at)| (*at, &**svg)).collect();
        symbols.sort_by_key(|(number, _)| *number);
        symbols
    }
}

/// A wireframe of `scene` as an SVG document of its own, unless the scene has no size.
pub fn screen_svg(scene: &Scene) -> Result<Option<String>, ReportError> {
    let display = scene.display();
    if display.is_empty() {
        return Ok(None);
    }
    let (width, height, shapes) = (display.width(), display.height(), Wireframe::of(scene));
    Ok(Some(format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="system-ui, sans-serif" style="background: var(--card)"><style><![CDATA[{BASE_CSS}]]></style>{}</svg>"#,
        render(&shapes)?
    )))
}

/// Whether no part of `element` is in view, as when its list has been scrolled past it.
pub(crate) fn is_off_screen(element: Element<'_>) -> bool {
    element.visible_bounds().is_empty() && !element.is_shown()
}

/// What a screenshot shows, in the coordinates of elements' bounds; `None` if it is no PNG.
pub fn picture_space(scene: Option<&Scene>, png: &[u8]) -> Option<Rect> {
    let size = size(png)?;
    let display = scene.map(Scene::display);
    Some(display.filter(|display| !display.is_empty() && is_whole(*display, size)).unwrap_or(size))
}

fn size(png: &[u8]) -> Option<Rect> {
    let (width, height) = png::Decoder::new(Cursor::new(png)).read_header_info().ok()?.size();
    Some(Rect::new(0, 0, width.try_into().ok()?, height.try_into().ok()?))
}

/// A dump may tell only of a dialog, or leave out the system bars. Then its display lies within the
/// screenshot and has another shape; a scaled screenshot has the same shape.
fn is_whole(display: Rect, screenshot: Rect) -> bool {
    let shape = |rect: Rect| f64::from(rect.width()) / f64::from(rect.height());
    !screenshot.encloses(display) || (shape(display) / shape(screenshot) - 1.0).abs() < 0.005
}

#[derive(Template)]
#[template(path = "wireframe.html")]
struct Wireframe {
    font_size: i32,
    shapes: Vec<Shape>,
    keyboard: Option<Rect>,
}

struct Shape {
    bounds: Rect,
    class: &'static str,
    label: String,
}

impl Wireframe {
    fn of(scene: &Scene) -> Self {
        let display = scene.display();
        let shape = |element: Element<'_>| {
            let class = match element {
                _ if element.checkable && element.checked => "on",
                _ if element.is_editable() => "field",
                _ if element.takes_touches() || element.checkable => "control",
                _ => "label",
            };
            // A container's description would be drawn over what it holds.
            let holds_labels = element.subtree().skip(1).any(|inner| inner.is_labelled());
            let label = if holds_labels { String::new() } else { clipped(element.label(), 80) };
            // XML has no place for control characters.
            let label = label
                .replace(|c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}'), " ");
            Shape { bounds: element.bounds, class, label }
        };
        let is_drawn = |e: &Element<'_>| e.bounds.overlaps(display) && !is_off_screen(*e);
        let shown = scene.elements().filter(|e| e.is_notable()).filter(is_drawn);
        Self {
            font_size: display.width().min(display.height()) / 27,
            shapes: shown.take(MAX_SHAPES).map(shape).collect(),
            keyboard: scene.keyboard_area(),
        }
    }
}
