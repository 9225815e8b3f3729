//! The skills that bear on a goal, as advice for a model.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use tapline_device::text;
use tapline_model::quoting::{clip, cut};
use tapline_model::{Skill, SkillKind, Step, Task};

const MAX_SKILLS: usize = 3;
const MAX_SKILL_CHARS: usize = 4_000;
const MAX_TITLE_CHARS: usize = 300;
const COMMON_WORDS: &[&str] = &["and", "app", "for", "from", "that", "the", "then", "this", "with"];

/// The few skills that share most words with the goal, each as a section of text.
pub(crate) fn advice(task: &Task) -> Vec<String> {
    let scored = task.skills.iter().map(|skill| (likeness(skill, &task.goal), skill));
    let mut matching: Vec<_> = scored.filter(|(score, _)| *score > 0).collect();
    matching.sort_by_key(|(score, _)| Reverse(*score));
    matching.into_iter().take(MAX_SKILLS).map(|(_, skill)| section(skill)).collect()
}

fn likeness(skill: &Skill, goal: &str) -> usize {
    let (aliases, examples) = match &skill.kind {
        SkillKind::Advice(advice) => (&advice.aliases[..], &advice.examples[..]),
        _ => Default::default(),
    };
    let names = || [&skill.id, &skill.title].into_iter().chain(aliases);
    let words: BTreeSet<_> =
        names().chain([&skill.description]).chain(examples).flat_map(|t| text::words(t)).collect();
    let is_telling = |word: &String| word.len() > 2 && !COMMON_WORDS.contains(&word.as_str());
    let shared = text::words(goal).into_iter().filter(|w| is_telling(w) && words.contains(w));
    // Whole names count too, for scripts that put no spaces between words.
    shared.count() + names().filter(|name| is_telling(name) && text::contains(goal, name)).count()
}

fn section(skill: &Skill) -> String {
    let mut lines = vec![clip(&format!("{}. {}", skill.title, skill.description), MAX_TITLE_CHARS)];
    match &skill.kind {
        SkillKind::Advice(advice) => {
            lines.extend(advice.success_criteria.iter().map(|sign| format!("Done when: {sign}")));
            lines.push(advice.text.trim().to_owned());
        }
        SkillKind::FlowTemplate(workflow) => {
            lines.push("These calls do it; put real values in place of its parameters:".into());
            lines.extend(workflow.steps.iter().filter_map(Step::tool_call).map(|c| c.to_string()));
        }
        _ => {}
    }
    cut(lines.join("\n").chars(), MAX_SKILL_CHARS)
}
