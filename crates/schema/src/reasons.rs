//! The sentences in which TouchPilot says why it took a step for done.
//!
//! Its converter writes them into `screen_text_contains`, though no screen ever shows them.

use tapline_model::catalog;

pub(crate) const APP_IN_FRONT: &str = "foreground app matched requested target";
pub(crate) const TEXT_TYPED: &str = "input field contains expected text";
pub(crate) const TEXT_SHOWN: &str = "expected UI text is present";
pub(crate) const ELEMENT_SHOWN: &str = "a matching element is present after the wait";
pub(crate) const ELEMENT_REACHED: &str = "the requested element is visible after scrolling";

const FIXED: [&str; 15] = [
    APP_IN_FRONT,
    TEXT_TYPED,
    TEXT_SHOWN,
    ELEMENT_SHOWN,
    ELEMENT_REACHED,
    "tool did not report success",
    "foreground screen looks like launcher/home",
    "foreground app inspection is read-only",
    "find_element is a read-only lookup",
    "focused input field is empty after clear",
    "no focused input field in snapshot after clear",
    "no matching element is present after the wait",
    "screen context stayed stable for requested idle window",
    "soft keyboard is no longer visible",
    "soft keyboard was already hidden",
];

pub(crate) fn is_reason(text: &str) -> bool {
    let tool = (text.strip_suffix(" changed screen or focus state"))
        .or_else(|| text.strip_suffix(" changed visible screen content"))
        .or_else(|| text.strip_prefix("no verifier for "));
    let count = (text.strip_prefix("screen observation returned "))
        .and_then(|rest| rest.strip_suffix(" character(s)"));
    FIXED.contains(&text)
        || text.starts_with("typed into a masked or secure input;")
        || tool.and_then(catalog::find).is_some()
        || count.is_some_and(|count| count.parse::<u64>().is_ok())
}
