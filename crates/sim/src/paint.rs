//! Drawing a scene as a picture, from nothing but what its elements report.

mod canvas;

use noto_sans_mono_bitmap::RasterHeight::{Size16, Size20, Size24, Size32};
use tapline_device::{DeviceError, Element, Rect, Scene};

use self::canvas::{Align, Canvas, Ink};

pub(crate) fn screenshot(scene: &Scene) -> Result<Vec<u8>, DeviceError> {
    let display = scene.display();
    let mut canvas = Canvas::new(display);
    if scene.elements().len() == 0 {
        canvas.fill(display, 0, Ink::Text);
    } else {
        let is_dialog = scene.window().area() < display.area() / 2;
        canvas.fill(display, 0, if is_dialog { Ink::Muted } else { Ink::Paper });
        canvas.fill(scene.window(), if is_dialog { 56 } else { 0 }, Ink::Paper);
        scene.elements().for_each(|element| draw(&mut canvas, element));
        if let Some(keyboard) = scene.keyboard_area() {
            draw_keyboard(&mut canvas, keyboard);
        }
        draw_system_bars(&mut canvas, display);
    }
    canvas.encode().map_err(|error| DeviceError::Failed(format!("cannot draw the screen: {error}")))
}

fn draw(canvas: &mut Canvas, element: Element<'_>) {
    let bounds = element.bounds;
    match (element.short_view_id(), element.short_class_name()) {
        _ if bounds.is_empty() => {}
        _ if element.checkable && element.text.is_empty() => draw_switch(canvas, element),
        _ if element.is_editable() => draw_field(canvas, element),
        ("icon", "TextView") => draw_icon(canvas, element),
        ("toolbar" | "workspace", _) => canvas.fill(Rect { top: 0, ..bounds }, 0, Ink::Tint),
        ("scrim", _) => canvas.dim(),
        ("sheet", _) => canvas.fill(bounds, 48, Ink::Paper),
        (_, "Button") if !element.text.is_empty() => {
            let ink = if element.enabled { Ink::Accent } else { Ink::Line };
            canvas.fill(bounds, 40, ink);
            canvas.write(&element.text, bounds, Size24, Ink::Paper, Align::Center);
        }
        _ if element.content_description == "Navigate up" => {
            canvas.write("<", bounds, Size32, Ink::Text, Align::Center);
        }
        (_, "ImageView" | "ImageButton") => canvas.fill(square_in(bounds, 64), 16, Ink::Line),
        (_, "LinearLayout") if element.clickable => {
            let rule = Rect { top: bounds.bottom.saturating_sub(2), ..inset(bounds, 48, 0) };
            canvas.fill(rule, 0, Ink::Tint);
        }
        ("summary", _) => canvas.write(&element.text, bounds, Size20, Ink::Muted, Align::Left),
        ("error" | "banner", _) => {
            canvas.write(&element.text, bounds, Size24, Ink::Alert, Align::Left);
        }
        _ => {
            let is_heading = (80..100).contains(&bounds.height());
            let size = if is_heading { Size32 } else { Size24 };
            canvas.write(&element.text, bounds, size, Ink::Text, Align::Left);
        }
    }
}

fn draw_field(canvas: &mut Canvas, field: Element<'_>) {
    let (edge, ink) = if field.focused { (6, Ink::Accent) } else { (2, Ink::Muted) };
    canvas.fill(field.bounds, 20, ink);
    canvas.fill(inset(field.bounds, edge, edge), 20 - edge, Ink::Paper);
    let ink = if field.value().is_empty() { Ink::Muted } else { Ink::Text };
    canvas.write(&field.text, inset(field.bounds, 32, 8), Size24, ink, Align::Left);
}

fn draw_switch(canvas: &mut Canvas, switch: Element<'_>) {
    let track = inset(switch.bounds, 0, (switch.bounds.height() - 72).max(0) / 2);
    let size = track.height();
    let (ink, thumb) = match switch.checked {
        true => (Ink::Accent, Rect { left: track.right.saturating_sub(size), ..track }),
        false => (Ink::Line, Rect { right: track.left.saturating_add(size), ..track }),
    };
    canvas.fill(track, size, ink);
    canvas.fill(inset(thumb, 10, 10), size, Ink::Paper);
}

fn draw_icon(canvas: &mut Canvas, icon: Element<'_>) {
    let split = icon.bounds.bottom.saturating_sub(80);
    let badge = square_in(Rect { bottom: split, ..icon.bounds }, 152);
    let initial: String = icon.text.chars().take(1).collect();
    canvas.fill(badge, 48, Ink::Accent);
    canvas.write(&initial, badge, Size32, Ink::Paper, Align::Center);
    canvas.write(&icon.text, Rect { top: split, ..icon.bounds }, Size20, Ink::Text, Align::Center);
}

fn draw_keyboard(canvas: &mut Canvas, area: Rect) {
    canvas.fill(area, 0, Ink::Tint);
    let (width, height) = (area.width() / 10, area.height() / 5);
    for (letters, row) in ["qwertyuiop", "asdfghjkl", "zxcvbnm", " "].into_iter().zip(0..) {
        let width = if letters == " " { width * 5 } else { width };
        let indent = (area.width() - letters.chars().map(|_| width).sum::<i32>()) / 2;
        for (letter, column) in letters.chars().zip(0..) {
            let (left, top) = (area.left + indent + column * width, area.top + 30 + row * height);
            let key = inset(Rect::new(left, top, left + width, top + height), 8, 14);
            canvas.fill(key, 16, Ink::Paper);
            canvas.write(&letter.to_string(), key, Size24, Ink::Text, Align::Center);
        }
    }
}

fn draw_system_bars(canvas: &mut Canvas, display: Rect) {
    let Rect { right, bottom, .. } = display;
    canvas.write("9:41", Rect::new(48, 16, 300, 64), Size16, Ink::Text, Align::Left);
    canvas.fill(Rect::new(right - 100, 28, right - 48, 52), 6, Ink::Text);
    let handle = Rect::new(right / 2 - 140, bottom - 44, right / 2 + 140, bottom - 32);
    canvas.fill(handle, 6, Ink::Text);
}

fn inset(area: Rect, x: i32, y: i32) -> Rect {
    let Rect { left, top, right, bottom } = area;
    let (left, top) = (left.saturating_add(x), top.saturating_add(y));
    Rect::new(left, top, right.saturating_sub(x), bottom.saturating_sub(y))
}

fn square_in(area: Rect, side: i32) -> Rect {
    inset(area, (area.width() - side).max(0) / 2, (area.height() - side).max(0) / 2)
}
