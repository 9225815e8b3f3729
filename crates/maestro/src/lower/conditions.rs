//! The conditions of `when` and `while`.
//!
//! Maestro's conditions wait for the screen and Tapline's do not. So steps do the waiting and save
//! what they found, and the condition reads that.

use serde_json::{Value, json};

use super::selectors::{OPTIONAL_LOOKUP_MS, selector_options};
use super::{Lowering, call};
use crate::fault::Fault;
use crate::options::Options;
use crate::text::{Part, parts};
use crate::yaml::Node;

/// How long nothing may match for an element to count as not visible.
pub(super) const ABSENT_MS: i64 = 500;

/// When something runs.
pub(super) enum Test {
    Always,
    Never,
    If(Value),
}

impl Lowering<'_> {
    /// Adds the steps that work out the condition in `node`. The `conditions` must hold too, and
    /// nothing is sought on the screen unless they do.
    pub(super) fn test(
        &mut self,
        node: Option<&Node>,
        mut conditions: Vec<Value>,
    ) -> Result<Test, Fault> {
        let Some(node) = node else { return Ok(all(conditions).map_or(Test::Always, Test::If)) };
        let options = Options::of("the condition", node, None)?;
        options.allow_only(&[&[
            "platform",
            "true",
            "visible",
            "notVisible",
            "label",
            "optional",
        ]])?;
        if !is_for_android(&options)? {
            return Ok(Test::Never);
        }
        if let Some(truth) = options.get("true") {
            match self.truth(truth)? {
                Test::Always => {}
                Test::Never => return Ok(Test::Never),
                Test::If(condition) => conditions.push(condition),
            }
        }
        if let Some(node) = options.get("visible") {
            let args = self.selector("", &selector_options("visible", node)?)?;
            self.seek("visible", call("wait_for_element", args), &mut conditions)?;
        }
        if let Some(node) = options.get("notVisible") {
            let mut args = self.selector("", &selector_options("notVisible", node)?)?;
            args["stable_ms"] = ABSENT_MS.into();
            self.seek("gone", call("wait_for_element_gone", args), &mut conditions)?;
        }
        self.finish_script("true")?;
        Ok(all(conditions).map_or(Test::Always, Test::If))
    }

    /// Adds the `wait` as a question, and its answer to the `conditions`.
    fn seek(
        &mut self,
        part: &str,
        mut wait: Value,
        conditions: &mut Vec<Value>,
    ) -> Result<(), Fault> {
        let variable = format!("maestro__{part}");
        wait["args"]["within_ms"] = OPTIONAL_LOOKUP_MS.into();
        wait["args"]["required"] = false.into();
        wait["save_as"] = variable.clone().into();
        if let Some(when) = all(conditions.clone()) {
            wait["when"] = when;
        }
        self.add_helper(part, wait)?;
        conditions.push(equals(&variable, true));
        Ok(())
    }

    /// Whether the text in `node` is true once its expressions are evaluated.
    pub(super) fn truth(&mut self, node: &Node) -> Result<Test, Fault> {
        let written = node.text()?.trim();
        if node.flag().is_err() && is_mere_text(written) {
            let message = format!("this text is always {}", is_true(written));
            let help = "put the whole expression in one `${…}`, with no other `$` in it";
            self.report_idle_check(node.place, &message, help);
        }
        let text = self.interpolate(written, node.place)?;
        Ok(match text.known() {
            Some(known) if is_true(known) => Test::Always,
            Some(_) => Test::Never,
            None => {
                let code = format!("flow.truth({})", self.code_of(&text)?);
                Test::If(compare(&format!("{{{}}}", self.computed_as("truth", &code)), "==", 1))
            }
        })
    }
}

fn is_for_android(condition: &Options<'_>) -> Result<bool, Fault> {
    let Some(node) = condition.get("platform") else { return Ok(true) };
    match node.text()?.to_ascii_lowercase().as_str() {
        "android" => Ok(true),
        "ios" | "web" => Ok(false),
        _ => Err(node.is_not("`Android`, `iOS` or `Web`")),
    }
}

/// Whether a condition has no code in it, or any text outside its code, as `${n} == 3` has.
fn is_mere_text(written: &str) -> bool {
    let parts = parts(written);
    let has_code = parts.iter().any(|part| matches!(part, Part::Code(_)));
    let has_text = parts.iter().any(|part| matches!(part, Part::Literal(text) if !text.is_empty()));
    !has_code || has_text
}

/// The runtime's `truth` has the same rule.
fn is_true(text: &str) -> bool {
    let is_zero = text.trim().parse() == Ok(0.0);
    let is_false = text.eq_ignore_ascii_case("false") || matches!(text, "undefined" | "null");
    !(text.trim().is_empty() || is_zero || is_false)
}

fn all(mut conditions: Vec<Value>) -> Option<Value> {
    if conditions.len() > 1 {
        return Some(json!({ "kind": "all", "params": { "conditions": conditions } }));
    }
    conditions.pop()
}

pub(super) fn compare(left: &str, op: &str, right: i64) -> Value {
    json!({ "kind": "compare", "params": { "left": left, "op": op, "right": right } })
}

pub(super) fn equals(variable: &str, value: bool) -> Value {
    json!({ "kind": "world_variable_equals", "params": { "name": variable, "value": value } })
}
