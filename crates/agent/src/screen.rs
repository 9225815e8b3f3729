//! The screen as a model sees it, and the way back from a number to a selector.

use std::fmt;

use tapline_device::{Element, Scene, Suggester, text};
use tapline_model::Args;
use tapline_model::quoting::{self, describe, name, quote};

const MAX_LINES: usize = 200;
const MAX_LABEL_CHARS: usize = 120;
const MAX_INDENT: usize = 6;

/// A redacted scene whose notable elements are numbered from 1.
pub(crate) struct Screen<'a> {
    scene: &'a Scene,
    listed: Vec<Element<'a>>,
    left_out: usize,
}

/// What an element is named for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Touch,
    /// Its label may differ on the next run.
    Read,
    Other,
}

impl<'a> Screen<'a> {
    /// If `scene` is too large, what shares a word with the `goal` is kept first, then controls.
    /// Each of the `halvings` halves how many are kept.
    pub(crate) fn new(scene: &'a Scene, goal: &str, halvings: u32) -> Self {
        let max_lines = MAX_LINES >> halvings;
        let is_shown = |element: &Element<'_>| element.is_notable() && element.is_shown();
        let mut listed: Vec<_> = scene.elements().filter(is_shown).collect();
        let left_out = listed.len().saturating_sub(max_lines);
        if left_out > 0 {
            let sought = text::words(goal);
            listed.sort_by_cached_key(|element| {
                let words = text::words(element.label());
                let shared = sought.iter().filter(|word| words.contains(word)).count();
                let is_rare = element.is_editable() || element.scrollable;
                std::cmp::Reverse((is_rare, shared, element.takes_touches()))
            });
            listed.truncate(max_lines);
            listed.sort_by_key(|element| element.position());
        }
        Self { scene, listed, left_out }
    }

    pub(crate) fn element(&self, number: &str) -> Option<Element<'a>> {
        let number: usize = number.trim().trim_matches(['[', ']']).parse().ok()?;
        self.listed.get(number.checked_sub(1)?).copied()
    }

    /// The fields of a selector that finds `element` on the real, unredacted screen.
    pub(crate) fn selector(&self, element: Element<'a>, purpose: Purpose) -> Args {
        let is_quotable = |label: &str| quoting::is_quotable(label, MAX_LABEL_CHARS);
        let suggester = Suggester::new(self.scene).quoting_only(is_quotable);
        let selector = match purpose {
            Purpose::Touch => suggester.selector_for(suggester.part_to_touch(element)),
            Purpose::Read => suggester.selector_for_any_label(element),
            Purpose::Other => suggester.selector_for(element),
        };
        // Ids and classes are masked too if a secret happens to be part of one.
        if selector.fields().all(|(_, value)| is_quotable(value)) {
            selector.fields().map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
        } else {
            Args::from([("node_id".to_owned(), element.node_id())])
        }
    }
}

impl fmt::Display for Screen<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "App: {}", name(self.scene.package()))?;
        if let Some(title) = &self.scene.foreground().window_title {
            write!(f, ", window {}", quote(title, MAX_LABEL_CHARS))?;
        }
        if self.scene.keyboard().is_shown() {
            f.write_str(", keyboard up")?;
        }
        let mut open: Vec<Element<'_>> = Vec::new();
        for (number, element) in (1..).zip(&self.listed) {
            open.retain(|outer| outer.holds(*element));
            let indent = " ".repeat(open.len().min(MAX_INDENT));
            write!(f, "\n{indent}[{number}] {}", describe(*element, MAX_LABEL_CHARS))?;
            open.push(*element);
        }
        if self.left_out > 0 {
            write!(f, "\n{} more elements are not listed; name one by its text.", self.left_out)?;
        }
        Ok(())
    }
}
