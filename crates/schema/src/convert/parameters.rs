//! Putting placeholders where captured values stood.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use tapline_model::device::text::{fold, slug};
use tapline_model::{Condition, Definition, Parameter, Script, Step, StepKind, template};

use super::texts::{self, Place};

pub(super) const MAX_NAME_LENGTH: usize = 40;

/// The parameters of a workflow in the making.
#[derive(Default)]
pub(super) struct Parameters {
    declared: Vec<Parameter>,
    secrets: HashSet<String>,
    /// The names in use, each with the last number tried after it.
    taken: HashMap<String, usize>,
    /// The placeholder of each value that was given a parameter of its own.
    by_value: HashMap<String, String>,
}

impl Parameters {
    /// None yet. Those that are made up will have none of these `names`.
    pub(super) fn avoiding<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self {
            taken: names.into_iter().map(|name| (name.to_owned(), 1)).collect(),
            ..Self::default()
        }
    }

    pub(super) fn declare(&mut self, parameter: Parameter) {
        self.taken.entry(parameter.name.clone()).or_insert(1);
        self.secrets.extend(parameter.secret.then(|| parameter.name.clone()));
        self.declared.push(parameter);
    }

    pub(super) fn declare_secret(&mut self, name: &str) {
        if !self.secrets.contains(name) {
            let mut secret = Parameter::new(name);
            (secret.required, secret.secret) = (true, true);
            self.declare(secret);
        }
    }

    pub(super) fn holds_secret(&self, text: &str) -> bool {
        template::names(text).any(|name| self.secrets.contains(name))
    }

    pub(super) fn new_name(&mut self, stem: &str) -> String {
        let mut name = stem.to_owned();
        while self.taken.contains_key(&name) {
            let number = self.taken.entry(stem.to_owned()).or_default();
            *number += 1;
            name = format!("{stem}_{number}");
        }
        self.taken.insert(name.clone(), 1);
        name
    }

    /// The placeholder of the one parameter that has `value` as its default.
    pub(super) fn standing_for(&mut self, value: &str, stem: &str, description: &str) -> String {
        if let Some(placeholder) = self.by_value.get(value) {
            return placeholder.clone();
        }
        let mut parameter = Parameter::new(self.new_name(stem));
        parameter.description = description.to_owned();
        parameter.default = Some(value.to_owned()).filter(|value| !value.trim().is_empty());
        parameter.required = true;
        let placeholder = format!("{{{}}}", parameter.name);
        self.by_value.insert(value.to_owned(), placeholder.clone());
        self.declare(parameter);
        placeholder
    }

    /// The placeholder for a value that the task names.
    pub(super) fn named_after(&mut self, value: &str) -> String {
        let mut stem = slug(value, "_").unwrap_or("value".into());
        if !template::is_name(&stem) {
            stem.insert_str(0, "param_");
        }
        stem.truncate(MAX_NAME_LENGTH);
        self.standing_for(value, stem.trim_end_matches('_'), "A value from the task")
    }

    /// `text` with a secret of its own for each `marker`, since two may hide different values.
    pub(super) fn with_secrets_for(&mut self, marker: &str, text: &str) -> String {
        let mut parts = text.split(marker);
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, part| {
            let name = self.new_name("secret");
            self.declare_secret(&name);
            format!("{text}{{{name}}}{part}")
        })
    }

    /// `text`, in which only the names that pass `is_variable` are read as placeholders. There is
    /// no escape syntax, so any other `{word}` becomes the default of a parameter.
    pub(super) fn quoting(
        &mut self,
        text: &str,
        place: Place,
        is_variable: impl Fn(&str) -> bool,
    ) -> String {
        rewrite_placeholders(text, place, |found| {
            (!is_variable(found.name())).then(|| self.literal(found.path))
        })
    }

    pub(super) fn literal(&mut self, path: &str) -> String {
        let stem = format!("literal_{}", path.replace('.', "_"));
        self.standing_for(&format!("{{{path}}}"), &stem, "Text in braces that is no placeholder")
    }

    pub(super) fn into_declared(self) -> Vec<Parameter> {
        self.declared
    }

    /// Those that `definition` reads.
    pub(super) fn read_by(self, definition: &Definition) -> Vec<Parameter> {
        let of_interrupts = definition.interrupts.iter().flat_map(|it| paths_in(&it.when));
        let paths = definition.every_step().flat_map(paths_read_by).chain(of_interrupts);
        let read: HashSet<_> = paths.filter_map(|path| path.split('.').next()).collect();
        self.declared.into_iter().filter(|it| read.contains(it.name.as_str())).collect()
    }
}

/// The variables that `step` reads, each with any fields after its name.
pub(super) fn paths_read_by(step: &Step) -> Vec<&str> {
    let placeholders = step.texts().into_iter().flat_map(template::placeholders);
    let mut paths: Vec<_> = placeholders.map(|found| found.path).collect();
    paths.extend(step.conditions().flat_map(|(_, condition)| paths_in(condition)));
    paths.extend(step.for_each.as_ref().map(|each| each.list.as_str()));
    if let StepKind::Script(script) = &step.kind {
        paths.extend(Script::variables_named(&script.code));
    }
    paths
}

fn paths_in(condition: &Condition) -> impl Iterator<Item = &str> {
    let placeholders = condition.texts().into_iter().flat_map(template::placeholders);
    placeholders.map(|found| found.path).chain(condition.variables_named())
}

/// `text` with those placeholders replaced for which `replacement` gives something.
pub(super) fn rewrite_placeholders(
    text: &str,
    place: Place,
    mut replacement: impl FnMut(&template::Placeholder<'_>) -> Option<String>,
) -> String {
    let (mut rewritten, mut copied) = (String::new(), 0);
    for found in template::placeholders(text) {
        let is_shell_variable = place == Place::Script && found.follows_dollar(text);
        if let Some(replacement) = (!is_shell_variable).then(|| replacement(&found)).flatten() {
            rewritten.extend([&text[copied..found.range.start], &replacement]);
            copied = found.range.end;
        }
    }
    rewritten + &text[copied..]
}

/// What of `text` is the same whatever the variables hold.
pub(super) fn without_placeholders(text: &str) -> String {
    rewrite_placeholders(text, Place::Content, |_| Some(" ".to_owned()))
}

/// The variables that captured texts may have come from.
#[derive(Clone, Default)]
pub(super) struct Sources {
    /// Each placeholder's path, with the value that it had.
    pub(super) values: BTreeMap<String, String>,
    /// The secrets, which stand in captured texts as their placeholders.
    pub(super) secrets: HashSet<String>,
}

impl Sources {
    /// The template that gives the captured `text`, with a placeholder wherever a value stands as
    /// whole words.
    pub(super) fn template(&self, text: &str, place: Place, parameters: &mut Parameters) -> String {
        let (mut template, mut copied) = (String::new(), 0);
        let mut quote = |text| parameters.quoting(text, place, |name| self.secrets.contains(name));
        for (range, path) in self.find(text, place) {
            template += &format!("{}{{{path}}}", quote(&text[copied..range.start]));
            copied = range.end;
        }
        template + &quote(&text[copied..])
    }

    /// The values in `text` with their paths, in order. Of two that overlap, the longer counts.
    pub(super) fn find(&self, text: &str, place: Place) -> Vec<(Range<usize>, &str)> {
        let is_case_blind = match place {
            Place::Label | Place::Check => true,
            Place::Content => false,
            Place::Script | Place::Setting => return Vec::new(),
        };
        let mut values: Vec<_> = self.values.iter().filter(|it| !it.1.trim().is_empty()).collect();
        values.sort_by_key(|(_, value)| (*value != text, std::cmp::Reverse(value.len())));
        let is_whole = |value: &str| value == text || is_case_blind && fold(value) == fold(text);
        if let Some((path, _)) = values.iter().find(|(_, value)| is_whole(value)) {
            return vec![(0..text.len(), path)];
        }

        let compared =
            |it: &str| if is_case_blind { it.to_ascii_lowercase() } else { it.to_owned() };
        let searched = compared(text);
        let mut is_taken = vec![false; text.len()];
        for secret in template::placeholders(text).filter(|it| self.secrets.contains(it.name())) {
            is_taken[secret.range].fill(true);
        }
        let mut found = Vec::new();
        for (path, value) in values {
            for range in texts::find_words(&searched, &compared(value)) {
                if !is_taken[range.clone()].contains(&true) {
                    is_taken[range.clone()].fill(true);
                    found.push((range, path.as_str()));
                }
            }
        }
        found.sort_by_key(|(range, _)| range.start);
        found
    }
}
