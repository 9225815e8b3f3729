//! The workflow steps that suit an element.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use sha2::{Digest, Sha256};
use tapline_device::text::slug;
use tapline_device::{Element, Scene, Selector, Suggester};
use tapline_model::template;

use super::search::fold;
use crate::picture::is_off_screen;

const MAX_NAME_WORDS: usize = 4;
const MAX_WORD_CHARS: usize = 12;

/// A step that is ready to go into a workflow.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SuggestedStep {
    /// No other step that is suggested for the same screen has it.
    pub id: String,
    /// The tool that it calls.
    pub tool: &'static str,
    /// The selector's fields, then the other arguments.
    pub args: Vec<(String, String)>,
    /// The variable for what it reads.
    pub save_as: Option<String>,
    /// Whether it finds the element by its place, which a redesign may change.
    pub is_fragile: bool,
}

/// Suggests steps for the elements of one screen.
pub struct StepWriter<'a> {
    suggester: Suggester<'a>,
    /// The name of each element, by its position.
    names: HashMap<usize, String>,
}

impl<'a> StepWriter<'a> {
    /// Indexes `scene`.
    pub fn new(scene: &'a Scene) -> Self {
        let suggester = Suggester::new(scene).quoting_only(template::is_quotable);
        Self { suggester, names: unique_names(scene) }
    }

    /// The likeliest comes first.
    pub fn steps_for(&self, element: Element<'a>) -> Vec<SuggestedStep> {
        let named = self.suggester.part_to_touch(element);
        let (name, selector) = (self.name(named), self.suggester.selector_for(named));
        let step = |verb: &str, tool, prefix| {
            SuggestedStep::new(format!("{verb}-{name}"), tool, &selector, prefix)
        };
        let is_control = element.control().is_some();
        let mut steps = Vec::new();
        if is_off_screen(element) && element.lineage().skip(1).any(|outer| outer.scrollable) {
            steps.push(step("find", "scroll_to_element", ""));
        }
        if element.is_editable() {
            steps.push(step("type", "type_text", "target_").with("text", "Your text"));
        } else if element.scrollable {
            steps.push(step("scroll", "scroll", "target_").with("direction", "forward"));
        } else {
            if let ([switch], true) = (&named.switches()[..], is_control || element.is_switch()) {
                let value = if switch.checked { "false" } else { "true" };
                steps.push(step("set", "set_checked", "").with("value", value));
            }
            steps.extend(is_control.then(|| step("tap", "tap", "")));
        }
        steps.extend(self.reading(element));
        steps.push(step("see", "wait_for_element", ""));
        steps
    }

    fn reading(&self, element: Element<'a>) -> Option<SuggestedStep> {
        let is_button = element.clickable && !element.is_editable();
        if !element.is_labelled() || element.password || is_button {
            return None;
        }
        let (name, selector) = (self.name(element), self.suggester.selector_for_any_label(element));
        let step = SuggestedStep::new(format!("read-{name}"), "read_text", &selector, "");
        Some(SuggestedStep { save_as: Some(name.replace('-', "_")), ..step })
    }

    fn name(&self, element: Element<'_>) -> &str {
        self.names.get(&element.position()).map_or("element", String::as_str)
    }
}

/// `wanted` if it is free, else the first of `wanted-2`, `wanted-3` and so on that is.
pub fn unique_id(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let (mut id, mut number) = (wanted.to_owned(), 1);
    while is_taken(&id) {
        number += 1;
        id = format!("{wanted}-{number}");
    }
    id
}

fn unique_names(scene: &Scene) -> HashMap<usize, String> {
    // Mere containers come last, so that the plain names go to what a person would pick.
    let (notable, others): (Vec<_>, Vec<_>) = scene.elements().partition(|it| it.is_notable());
    let (mut names, mut taken) = (HashMap::new(), HashSet::new());
    let mut uses: HashMap<String, usize> = HashMap::new();
    for element in notable.into_iter().chain(others) {
        let name = name_of(element);
        let count = uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        let numbered = if *count == 1 { name } else { format!("{name}-{count}") };
        let name = unique_id(&numbered, |name| taken.contains(name));
        taken.insert(name.clone());
        names.insert(element.position(), name);
    }
    names
}

/// A few words for a step's id, such as `sign-in`.
fn name_of(element: Element<'_>) -> String {
    let label = fold(if element.is_editable() { "" } else { element.label() });
    let short_slug = |text: &str| {
        let slug = slug(text, "-").unwrap_or_default();
        let words = slug.split('-').take(MAX_NAME_WORDS);
        words.map(|word| &word[..word.len().min(MAX_WORD_CHARS)]).collect::<Vec<_>>().join("-")
    };
    let names = [&label, element.short_view_id(), element.short_class_name()].map(short_slug);
    let is_wordy = |name: &String| name.starts_with(|c: char| c.is_ascii_lowercase());
    let name = names.into_iter().find(is_wordy).unwrap_or_else(|| "element".to_owned());
    // An id cannot hold other scripts. A digest tells such labels apart, even between screens.
    if label.chars().any(|c| c.is_alphabetic() && !c.is_ascii()) {
        let digest = Sha256::digest(&label);
        return format!("{name}-{:02x}{:02x}", digest[0], digest[1]);
    }
    name
}

impl SuggestedStep {
    fn new(id: String, tool: &'static str, selector: &Selector, prefix: &str) -> Self {
        let args = selector.fields().map(|(key, value)| (format!("{prefix}{key}"), value.into()));
        let is_fragile = selector.field("node_id").or(selector.field("index")).is_some();
        Self { id, tool, args: args.collect(), save_as: None, is_fragile }
    }

    fn with(mut self, key: &str, value: &str) -> Self {
        self.args.push((key.to_owned(), value.to_owned()));
        self
    }

    /// The step as a workflow file has it.
    pub fn json(&self) -> String {
        let pair = |key: &str, value: &str| format!("\"{key}\": {}", Value::from(value));
        let args: Vec<_> = self.args.iter().map(|(key, value)| pair(key, value)).collect();
        let mut lines = vec![pair("id", &self.id), pair("tool", self.tool)];
        lines.push(format!("\"args\": {{ {} }}", args.join(", ")));
        lines.extend(self.save_as.iter().map(|name| pair("save_as", name)));
        format!("{{\n  {}\n}}", lines.join(",\n  "))
    }
}
