//! The checks that captured steps imply.

use tapline_model::catalog::{ArgRole, Trait};
use tapline_model::device::Selector;
use tapline_model::{Args, ExpectedState, Step, ToolCall};

use super::parameters::Parameters;
use crate::reasons;

/// Turns TouchPilot's `reason` into the check that it asserts, or else into the description.
pub(super) fn add_reason(step: &mut Step, reason: &str, parameters: &Parameters) {
    let asserted = step.tool_call().and_then(|call| asserted_by(reason, call));
    match asserted.filter(|it| !it.templates().any(|text| parameters.holds_secret(text))) {
        Some(expected) => expect(step, expected),
        None if step.description.is_empty() => {
            step.description = format!("When captured: {reason}")
        }
        None => {}
    }
}

fn asserted_by(reason: &str, call: &ToolCall) -> Option<ExpectedState> {
    let mut expected = ExpectedState::default();
    let has_selector = call.spec()?.selector_of("text").is_some();
    match reason {
        reasons::APP_IN_FRONT if !call.args.contains_key("label") => {
            let opened = call.argument_for(ArgRole::App).filter(|it| is_package(it));
            expected.package_name = Some(opened.or(call.args.get("package"))?.clone());
        }
        reasons::TEXT_TYPED => {
            expected.screen_text_contains.push(call.argument_for(ArgRole::Typed)?.clone());
        }
        reasons::TEXT_SHOWN if call.role_of("text") == Some(ArgRole::Label) => {
            expected.screen_text_contains.push(call.args.get("text")?.clone());
        }
        reasons::ELEMENT_SHOWN | reasons::ELEMENT_REACHED
            if has_selector && call.has(Trait::SeeksUnseen) && !call.has(Trait::SeeksSeveral) =>
        {
            expected.element_present.push(selector_of(call));
        }
        _ => return None,
    }
    Some(expected)
}

/// Tells `com.whatsapp` from a label such as `Booking.com`.
fn is_package(target: &str) -> bool {
    let parts: Vec<_> = target.split('.').collect();
    let is_part = |part: &&str| {
        !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    parts.iter().all(is_part)
        && target.starts_with(|c: char| c.is_ascii_lowercase())
        && matches!(parts[..], [_, _, _, ..] | ["com" | "org" | "net" | "io", _])
}

fn selector_of(call: &ToolCall) -> Args {
    let mut fields = call.args.clone();
    fields.retain(|key, _| Selector::KEYS.contains(&key.as_str()));
    fields
}

/// Adds `more` to what `step` expects.
pub(super) fn expect(step: &mut Step, more: ExpectedState) {
    let expected = step.expected_state.get_or_insert_default();
    expected.package_name = more.package_name.or(expected.package_name.take());
    expected.foreground_app = more.foreground_app.or(expected.foreground_app.take());
    expected.window_title = more.window_title.or(expected.window_title.take());
    expected.toast = more.toast.or(expected.toast.take());
    expected.keyboard_visible = more.keyboard_visible.or(expected.keyboard_visible);
    expected.screen_text_contains.extend(more.screen_text_contains);
    expected.screen_text_lacks.extend(more.screen_text_lacks);
    expected.element_absent.extend(more.element_absent);
    for element in more.element_present {
        if !expected.element_present.contains(&element) {
            expected.element_present.push(element);
        }
    }
}

/// Makes the step before each tap expect that tap's target, so that a wrong turn fails where it
/// was taken.
pub(super) fn expect_tap_targets(steps: &mut [Step], parameters: &Parameters) {
    for index in 1..steps.len() {
        if let Some(target) = awaited_target(&steps[index - 1], &steps[index])
            && !target.values().any(|text| parameters.holds_secret(text))
        {
            let mut expected = ExpectedState::default();
            expected.element_present.push(target);
            expect(&mut steps[index - 1], expected);
        }
    }
}

/// The target of `tap`, if a run needs it on the screen as soon as `before` is done.
fn awaited_target(before: &Step, tap: &Step) -> Option<Args> {
    let is_tap = |call: &&ToolCall| call.has(Trait::Touches);
    let target = selector_of(tap.tool_call().filter(is_tap)?);
    let is_certain = |step: &Step| !step.optional && step.when.is_none();
    let is_patient = tap.timeout_ms.is_some() || tap.retry.is_some();
    // An expectation stands in for a tool's own check. One that held already would weaken it, and
    // so would a mere position, which most screens have.
    let held_already =
        before.tool_call().filter(is_tap).is_some_and(|it| selector_of(it) == target);
    let is_named =
        ["text", "content_description", "view_id"].iter().any(|key| target.contains_key(key));
    // What a step saves is not known while it is being checked.
    let is_saved_by_before =
        tap.reads().iter().any(|(_, name)| before.save_as.as_deref() == Some(name));
    let is_sound = is_named
        && before.tool_call().is_some()
        && is_certain(before)
        && is_certain(tap)
        && before.timeout_ms.is_none()
        && !(is_patient || held_already || is_saved_by_before);
    is_sound.then_some(target)
}
