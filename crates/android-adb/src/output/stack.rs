//! What lies over the focused window, from `dumpsys window`. A dump of the active window omits it.

use tapline_device::{Rect, Window, WindowKind};

use super::{default_display, fields, flag, is_keyboard_inset, touchable_region, windows};

/// The words of the lines that are read here. Each window has several kilobytes of others.
pub(crate) const WINDOW_LINES: &str =
    "Window #|mDisplayId=| ty=| fl=|rame=|touchable region|mHasSurface=|isVisible=";

/// The flags of `WindowManager.LayoutParams`, by name and by bit.
const NOT_TOUCHABLE: (&str, u32) = ("NOT_TOUCHABLE", 0x10);
const ALT_FOCUSABLE_IM: (&str, u32) = ("ALT_FOCUSABLE_IM", 0x2_0000);

/// The popups, overlays and system bars that take touches meant for the focused window. They are
/// all in layer 1, and the focused window in layer 0.
pub fn windows_above_focus(output: &str, display: Rect) -> Vec<Window> {
    let tappable_bars = tappable_bars(output);
    let above = Listed::all(output).take_while(|window| !window.has_focus(output));
    let mut stack = Vec::new();
    // Without the focused window in the list, nothing is known to be above it.
    if Listed::all(output).any(|window| window.has_focus(output)) {
        for window in above.filter(|window| window.is_showing() && !window.has(NOT_TOUCHABLE)) {
            let area = window.touchable_area();
            let kind = match window.kind() {
                Kind::Popup => WindowKind::App,
                Kind::Bar if tappable_bars.is_none() => WindowKind::System,
                // Makers keep clear windows over the whole display, which pass touches on.
                Kind::Other if area.area() < display.area() / 2 => WindowKind::System,
                _ => continue,
            };
            stack.push(Window::new(kind, 1, area));
        }
    }
    let bars = tappable_bars.into_iter().flatten();
    stack.extend(bars.map(|bar| Window::new(WindowKind::System, 1, bar)));
    stack.retain(|window| !window.bounds.is_empty());
    stack
}

/// Whether a keyboard that was asked for is not in the way: none has appeared, as with a hardware
/// keyboard, or the focused window lies above it. Back would then not close the keyboard.
pub fn keyboard_is_out_of_the_way(output: &str) -> bool {
    let has_appeared = match insets(output, is_keyboard_inset).next() {
        Some(inset) => Some(!inset.is_empty()),
        None => Listed::all(output)
            .find(|window| window.kind() == Kind::Keyboard)
            .map(|window| window.is_showing() && !window.touchable_area().is_empty()),
    };
    let focused = Listed::all(output).find(|window| window.has_focus(output));
    has_appeared == Some(false) || focused.is_some_and(|window| window.has(ALT_FOCUSABLE_IM))
}

/// The parts of the system bars that take taps, if the phone tells them (from API 30). A gesture
/// bar takes none.
fn tappable_bars(output: &str) -> Option<Vec<Rect>> {
    let is_tappable = |kind: &str| kind == "tappableElement" || kind.ends_with("_TAPPABLE_ELEMENT");
    let mut bars: Vec<Rect> = insets(output, is_tappable).collect();
    bars.sort_by_key(|bar| [bar.left, bar.top, bar.right, bar.bottom]);
    bars.dedup();
    (!bars.is_empty()).then_some(bars)
}

/// The frames of the insets of some kind. One that is not visible is empty.
fn insets(output: &str, is_kind: fn(&str) -> bool) -> impl Iterator<Item = Rect> {
    let lines =
        default_display(output).lines().filter(move |line| fields(line, "type").any(is_kind));
    lines.filter_map(|line| {
        let frame = Rect::parse(fields(line, "frame").next()?)?;
        Some(if flag(line, "visible")? { frame } else { Rect::default() })
    })
}

#[derive(PartialEq)]
enum Kind {
    Popup,
    Bar,
    Keyboard,
    Other,
}

/// One window of `dumpsys window windows`.
struct Listed<'a> {
    heading: &'a str,
    details: &'a str,
}

impl<'a> Listed<'a> {
    /// Those of the default display, topmost first.
    fn all(output: &'a str) -> impl Iterator<Item = Self> {
        let listed = windows(output).map(|(heading, details)| Self { heading, details });
        listed
            .filter(|window| fields(window.details, "mDisplayId").next().is_none_or(|id| id == "0"))
    }

    fn has_focus(&self, output: &str) -> bool {
        let id = self.heading.split_whitespace().nth(1);
        fields(output, "mCurrentFocus").any(|focused| Some(focused) == id)
    }

    /// Up to API 27 a type is a number, and from then on a name.
    fn kind(&self) -> Kind {
        match fields(self.details, "ty").next().unwrap_or_default().trim_end_matches('}') {
            _ if self.heading.contains(" InputMethod}") => Kind::Keyboard,
            "2000" | "2019" | "STATUS_BAR" | "NAVIGATION_BAR" => Kind::Bar,
            "1000" | "1002" | "1003" | "1005" => Kind::Popup,
            name if name.starts_with("APPLICATION_") && name != "APPLICATION_OVERLAY" => {
                Kind::Popup
            }
            _ => Kind::Other,
        }
    }

    fn is_showing(&self) -> bool {
        flag(self.details, "mHasSurface") == Some(true)
            && flag(self.details, "isVisible") != Some(false)
    }

    /// Up to API 27 the flags are a number in hex, and from then on names up to the line's end.
    fn has(&self, (name, bit): (&str, u32)) -> bool {
        let Some((_, rest)) = self.details.split_once(" fl=") else { return false };
        let mut flags = rest.lines().next().unwrap_or_default().split([' ', '}']).peekable();
        match flags.peek().and_then(|first| first.strip_prefix('#')) {
            Some(hex) => u32::from_str_radix(hex, 16).is_ok_and(|bits| bits & bit != 0),
            None => flags.any(|flag| flag == name),
        }
    }

    fn touchable_area(&self) -> Rect {
        let frames = fields(self.details, "mFrame").chain(fields(self.details, "frame"));
        let frame = || frames.filter_map(Rect::parse).next();
        touchable_region(self.details).or_else(frame).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DISPLAY: Rect = Rect::new(0, 0, 720, 1600);

    fn window(id: &str, attributes: &str, frame: &str) -> String {
        format!(
            "  Window #0 Window{{{id}}}:\n    mDisplayId=0\n    mAttrs={{(0,0)(wrapxwrap) {attributes}\n    \
             mHasSurface=true\n    {frame}\n    isVisible=true\n"
        )
    }

    fn focused(attributes: &str) -> String {
        window("f0 u0 org.shop/org.shop.Form", attributes, "mFrame=[0,0][720,1600]")
            + "  mCurrentFocus=Window{f0 u0 org.shop/org.shop.Form}\n"
    }

    fn keyboard(region: &str) -> String {
        window("1c u0 InputMethod", "ty=2011", &format!("touchable region=SkRegion({region})"))
    }

    #[test]
    fn only_what_is_above_the_focus_and_takes_touches_covers() {
        let output = [
            window("a u0 Corners", "ty=2024 fl=#1000118}", "mFrame=[0,0][720,60]"),
            window(
                "b u0 Glass",
                "ty=APPLICATION_OVERLAY\n fl=NOT_FOCUSABLE}",
                "mFrame=[0,0][720,1600]",
            ),
            window("c u0 NavigationBar", "ty=2019 fl=#68}", "mFrame=[0,1500][720,1600]"),
            window(
                "d u0 PopupWindow:5e",
                "ty=APPLICATION_PANEL\n fl=NOT_FOCUSABLE",
                "Frames: parent=[0,0][720,1600] frame=[0,300][720,700] last=[0,0][0,0]",
            ),
            keyboard("(0,900,720,1500)"),
            focused("ty=1"),
            window("e u0 PopupWindow:6f", "ty=1000", "mFrame=[0,0][720,100]"),
        ];
        let expected = [
            Window::new(WindowKind::System, 1, Rect::new(0, 1500, 720, 1600)),
            Window::new(WindowKind::App, 1, Rect::new(0, 300, 720, 700)),
        ];
        assert_eq!(windows_above_focus(&output.concat(), DISPLAY), expected);
    }

    #[test]
    fn a_gesture_bar_takes_no_taps() {
        let output = "InsetsSource id=6 type=tappableElement frame=[0,0][720,60] visible=true\n\
                      InsetsSource type=ITYPE_BOTTOM_TAPPABLE_ELEMENT frame=[0,0][0,0] visible=true\n"
            .to_owned()
            + &window("c u0 NavigationBar0", "ty=NAVIGATION_BAR", "mFrame=[0,1500][720,1600]")
            + &focused("ty=1");
        let status_bar = Window::new(WindowKind::System, 1, Rect::new(0, 0, 720, 60));
        assert_eq!(windows_above_focus(&output, DISPLAY), [status_bar]);
    }

    #[test]
    fn a_keyboard_is_in_the_way_only_if_it_shows_over_the_focused_window() {
        let inset = |visible| {
            format!("InsetsSource id=3 type=ime frame=[0,900][720,1600] visible={visible}\n")
        };
        let keys = keyboard("(0,900,720,1500)");
        for (output, is_out_of_the_way) in [
            (inset(true) + &focused("ty=1"), false),
            (inset(false) + &focused("ty=1"), true),
            (inset(true) + &focused("ty=APPLICATION\n fl=DIM_BEHIND ALT_FOCUSABLE_IM}"), true),
            (keys.clone() + &focused("ty=2 fl=#1800002"), false),
            (focused("ty=2 fl=#1820002") + &keys, true),
            (keyboard("") + &focused("ty=1"), true),
            (String::new(), false),
        ] {
            assert_eq!(keyboard_is_out_of_the_way(&output), is_out_of_the_way, "{output}");
        }
    }
}
