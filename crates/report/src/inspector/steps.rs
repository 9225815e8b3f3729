//! The workflow steps that suit an element.

use serde_json::Value;
use tapline_device::{Element, Scene, Selector, Suggester};
use tapline_model::template;

const MAX_NAME_WORDS: usize = 4;
const MAX_WORD_CHARS: usize = 12;

pub(super) struct ReadyStep {
    pub(super) tool: &'static str,
    pub(super) json: String,
    /// Whether it finds the element by its place, which a redesign may change.
    pub(super) is_fragile: bool,
}

pub(super) struct StepWriter<'a> {
    suggester: Suggester<'a>,
}

impl<'a> StepWriter<'a> {
    pub(super) fn new(scene: &'a Scene) -> Self {
        Self { suggester: Suggester::new(scene).quoting_only(template::is_quotable) }
    }

    /// The likeliest comes first.
    pub(super) fn steps_for(&self, element: Element<'a>) -> Vec<ReadyStep> {
        let named = self.suggester.part_to_touch(element);
        let (name, selector) = (name_of(named), self.suggester.selector_for(named));
        let step = |verb, tool, selector, prefix, extra: Option<(&str, &str)>| {
            ReadyStep::new(&format!("{verb}-{name}"), tool, selector, prefix, extra)
        };
        let is_control = element.control().is_some();
        let mut steps = Vec::new();
        if element.is_editable() {
            steps.push(step(
                "type",
                "type_text",
                &selector,
                "target_",
                Some(("text", "Your text")),
            ));
        } else if element.scrollable {
            let forward = Some(("direction", "forward"));
            steps.push(step("scroll", "scroll", &selector, "target_", forward));
        } else {
            if let ([switch], true) = (&named.switches()[..], is_control || element.is_switch()) {
                let value = Some(("value", if switch.checked { "false" } else { "true" }));
                steps.push(step("set", "set_checked", &selector, "", value));
            }
            steps.extend(is_control.then(|| step("tap", "tap", &selector, "", None)));
        }
        let is_button = element.clickable && !element.is_editable();
        let any_label = (element.is_labelled() && !element.password && !is_button)
            .then(|| self.suggester.selector_for_any_label(element));
        steps
            .extend(any_label.iter().map(|selector| step("read", "read_text", selector, "", None)));
        steps.push(step("see", "wait_for_element", &selector, "", None));
        steps
    }
}

/// A few words for a step's id, such as `sign-in`.
fn name_of(element: Element<'_>) -> String {
    let label = if element.is_editable() { "" } else { element.label() };
    let slug = |text: &str| {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty());
        let words = words.take(MAX_NAME_WORDS).map(|word| &word[..word.len().min(MAX_WORD_CHARS)]);
        words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
    };
    let names = [label, element.short_view_id(), element.short_class_name()].map(slug);
    let is_wordy = |name: &String| name.starts_with(|c: char| c.is_ascii_lowercase());
    names.into_iter().find(is_wordy).unwrap_or_else(|| "element".to_owned())
}

impl ReadyStep {
    fn new(
        id: &str,
        tool: &'static str,
        selector: &Selector,
        prefix: &str,
        extra: Option<(&str, &str)>,
    ) -> Self {
        let pair = |key: &str, value: &str| format!("\"{key}\": {}", Value::from(value));
        let fields = selector.fields().map(|(key, value)| pair(&format!("{prefix}{key}"), value));
        let args: Vec<_> = fields.chain(extra.map(|(key, value)| pair(key, value))).collect();
        let mut lines = vec![pair("id", id), pair("tool", tool)];
        lines.push(format!("\"args\": {{ {} }}", args.join(", ")));
        lines.extend(id.strip_prefix("read-").map(|name| pair("save_as", &name.replace('-', "_"))));
        Self {
            tool,
            json: format!("{{\n  {}\n}}", lines.join(",\n  ")),
            is_fragile: selector.field("node_id").or(selector.field("index")).is_some(),
        }
    }
}
