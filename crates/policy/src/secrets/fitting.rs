//! What a plan tells about where its secrets will stand, and about text that only looks like one.

use std::collections::BTreeSet;

use tapline_model::{MAX_SKILL_DEPTH, Plan, StepKind, Variables, template};

use super::Secrets;
use super::chance::is_part_of_word;
use crate::written::written_texts;

impl Secrets {
    /// Adjusts masking to a run of `plan` with these stored `variables`.
    ///
    /// A secret that the plan joins to other text is masked inside words too. A parameter or a
    /// phrase of the author's that merely holds a secret, as `Rent 2026` holds a PIN, is left as
    /// it is: it is stored with the run anyway, and masking it would point the secret out.
    #[doc(hidden)]
    pub fn fit_to(&mut self, plan: &Plan, variables: &Variables) {
        if self.is_empty() {
            return;
        }
        self.note_joins(plan);
        let texts = written_texts(plan);
        let parameters = plan.workflow.parameters.iter().filter(|parameter| !parameter.secret);
        let values = parameters.filter_map(|parameter| variables.get(&parameter.name)?.as_str());
        let is_lookalike = |text: &&str| {
            self.occurs_in(text) && !self.needles.iter().any(|(_, it)| it.is_spelled(text))
        };
        self.lookalikes = values.chain(texts).filter(is_lookalike).map(str::to_owned).collect();
    }

    /// Masks inside words too the secrets that `plan` joins to other text, also through a skill.
    #[doc(hidden)]
    pub fn note_joins(&mut self, plan: &Plan) {
        let mut joined: BTreeSet<_> =
            written_texts(plan).into_iter().flat_map(joined_names).collect();
        let steps = plan.workflows().flat_map(|workflow| workflow.every_step());
        let calls = steps.filter_map(|step| match &step.kind {
            StepKind::Skill(call) => Some(&call.args),
            _ => None,
        });
        let arguments: Vec<_> = calls.flatten().collect();
        // Each pass follows a value back through one more skill that hands it on.
        for _ in 0..MAX_SKILL_DEPTH {
            for (parameter, text) in &arguments {
                if joined.contains(parameter.as_str()) {
                    joined.extend(template::names(text));
                }
            }
        }
        self.joined.extend(joined.into_iter().map(str::to_owned));
    }

    /// Masks inside words too the secrets that `template` joins to other text.
    #[doc(hidden)]
    pub fn note_template(&mut self, template: &str) {
        self.joined.extend(joined_names(template).into_iter().map(str::to_owned));
    }
}

/// The placeholders in `text` whose values may become a part of a longer word or number.
fn joined_names(text: &str) -> Vec<&str> {
    // One digit stands in for each value, since no value joins more than a digit does.
    let mut filled = String::new();
    let mut places = Vec::new();
    let mut copied = 0;
    for found in template::placeholders(text) {
        filled.push_str(&text[copied..found.range.start]);
        places.push((found.name(), filled.len()..filled.len() + 1));
        filled.push('0');
        copied = found.range.end;
    }
    filled.push_str(&text[copied..]);
    places.retain(|(_, range)| is_part_of_word(&filled, range));
    places.into_iter().map(|(name, _)| name).collect()
}
