//! Pure readers of what Android's commands print. They take any input, and answer "unknown"
//! rather than guess.
//!
//! ```
//! use tapline_android_adb::output;
//!
//! let size = output::display_size("Physical size: 1440x3200\nOverride size: 720x1600\n");
//! assert_eq!(size, Some((720, 1600)));
//!
//! // `am start` exits with 0 after printing this.
//! assert!(output::refusal("Error: Activity not started, unable to resolve Intent { }").is_some());
//! ```

mod display;
mod helper_frames;
mod helper_look;
mod log;
mod packages;
mod refusal;
mod stack;
mod stream;
mod window;

use tapline_device::Rect;

pub use self::display::{
    current_size, density, display_size, is_awake, is_locked, keyboard_area, keyboard_shown,
    rotation,
};
pub use self::helper_frames::{HelperFrame, HelperFrames};
pub use self::helper_look::helper_scene;
pub use self::log::app_log;
pub use self::packages::{Component, activities};
pub(crate) use self::refusal::OWN_REFUSAL;
pub use self::refusal::refusal;
pub(crate) use self::stack::WINDOW_LINES;
pub use self::stack::{keyboard_is_out_of_the_way, windows_above_focus};
pub use self::stream::ShellStream;
pub use self::window::{focus, foreground};

/// The line that parts the outputs of several commands that were sent as one.
pub(crate) const DIVIDER: &str = "==tapline==";

/// Joins commands into a line whose output [`sections`] can take apart.
pub(crate) fn divided(commands: &[&str]) -> String {
    commands.join(&format!("; echo {DIVIDER}; "))
}

/// The outputs of [`divided`] commands. Only the last may hold a divider of its own.
pub(crate) fn sections<const N: usize>(output: &str) -> [&str; N] {
    let mut parts = output.splitn(N, DIVIDER);
    std::array::from_fn(|index| {
        let part = parts.next().unwrap_or_default();
        part.strip_prefix('\n').filter(|_| index > 0).unwrap_or(part)
    })
}

/// The start of a command's output on one line, for a message.
pub(crate) fn excerpt(output: &str) -> String {
    let lines = output.lines().map(str::trim).filter(|line| !line.is_empty());
    let start: String = lines.take(3).collect::<Vec<_>>().join(" ").chars().take(300).collect();
    if start.is_empty() { "it printed nothing".to_owned() } else { start }
}

/// The values of the `key=value` words in a `dumpsys` text.
fn fields<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    text.split_whitespace().filter_map(move |word| word.strip_prefix(key)?.strip_prefix('='))
}

fn flag(text: &str, key: &str) -> Option<bool> {
    fields(text, key).find_map(|value| value.parse().ok())
}

/// The part of a `dumpsys window` text about the display that `input` touches, or all of a text
/// that has no such parts. Mirroring and cover screens add displays, and may be listed first.
fn default_display(text: &str) -> &str {
    let mut displays = text.split("Display: mDisplayId=").skip(1);
    displays.find(|display| display.split_whitespace().next() == Some("0")).unwrap_or(text)
}

/// Each window of `dumpsys window windows`, topmost first: its heading and its details.
fn windows(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split("  Window #").skip(1).filter_map(|window| window.split_once('\n'))
}

/// Whether this `type` of an inset is the keyboard's.
fn is_keyboard_inset(kind: &str) -> bool {
    kind == "ime" || kind == "ITYPE_IME"
}

/// The box around a window's touchable region, if its `details` give one. It may be empty.
fn touchable_region(details: &str) -> Option<Rect> {
    let (_, rest) = details.split_once("touchable region=SkRegion(")?;
    let parts = rest.lines().next().unwrap_or_default().split(['(', ')']);
    Some(parts.filter_map(Rect::parse).reduce(Rect::union).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_last_section_may_hold_anything() {
        let output = format!("a\n{DIVIDER}\n{DIVIDER}\n\nc {DIVIDER} d");
        assert_eq!(sections(&output), ["a\n", "", &format!("\nc {DIVIDER} d")]);
        assert_eq!(sections("a"), ["a", ""]);
    }

    fn near_misses() -> impl Strategy<Value = String> {
        let pieces = "mCurrentFocus=|mFocusedApp=|Window\\{|ActivityRecord\\{|\\}|  Window #|\
                      InputMethod|SkRegion\\(|type=ime|frame=|visible=true|mRotation=|cur=|\
                      Override size: |Error|a\\.b/|[ \n.,x()\\[\\]é0-9-]";
        proptest::string::string_regex(&format!("({pieces}){{0,40}}")).unwrap()
    }

    proptest! {
        #[test]
        fn whatever_is_read_from_any_text_is_sound(text in near_misses()) {
            prop_assert!(rotation(&text).is_none_or(|turns| turns < 4));
            prop_assert!(keyboard_area(&text).is_none_or(|area| !area.is_empty()));
            for (width, height) in display_size(&text).into_iter().chain(current_size(&text)) {
                prop_assert!(width > 0 && height > 0);
            }
            let package = foreground(&text).and_then(|front| front.package);
            prop_assert!(package.is_none_or(|package| text.contains(&package)));
            prop_assert!(activities(&text).iter().all(|found| text.contains(&found.package)));
            prop_assert!(refusal(&text).is_none_or(|cause| !cause.is_empty()));
        }
    }
}
