//! One case: where it starts, what it runs, and what must come of that.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use tapline_model::Variables;
use tapline_sim::{Effect, Quirks, State};

use crate::WrittenPhone;
use crate::written::Screen;

const DRIVERS: [&str; 2] = ["helper", "stock"];

/// A file of `fixtures/cases/`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// Its folder and file, such as `lists/sideways`.
    #[serde(skip)]
    pub name: String,
    screen: Option<Screen>,
    #[serde(default)]
    then: Vec<Screen>,
    /// The link to its page on the simulated phone.
    pub sim: Option<String>,
    /// How the simulated phone misbehaves.
    #[serde(default)]
    pub quirks: Quirks,
    /// The link to its page on the framework phone.
    pub framework: Option<String>,
    driver: Option<String>,
    /// The value of each parameter.
    #[serde(default)]
    pub params: Variables,
    steps: Vec<Value>,
    verdict: Verdict,
    #[serde(default)]
    error: Vec<String>,
    read: Option<Value>,
    #[serde(default)]
    actions: Vec<String>,
    #[serde(default)]
    effects: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Passes,
    Fails,
}

impl Case {
    /// Every case, in the order of their names.
    pub fn all() -> Result<Vec<Self>> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/cases");
        let mut cases = Vec::new();
        for kind in fs::read_dir(&folder)? {
            let kind = kind?.path();
            if !kind.is_dir() {
                continue;
            }
            for file in fs::read_dir(kind)? {
                let file = file?.path();
                let name = file.strip_prefix(&folder)?.with_extension("").display().to_string();
                cases.push(Self::read(&name, &file).context(name)?);
            }
        }
        cases.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(cases)
    }

    fn read(name: &str, file: &Path) -> Result<Self> {
        let json = tapline_schema::parse_json(name, &fs::read(file)?)
            .map_err(|error| anyhow!("{error}"))?;
        let case = Self { name: name.to_owned(), ..serde_json::from_value(json)? };
        let has_page = case.sim.is_some() || case.framework.is_some();
        ensure!(
            case.screen.is_some() || has_page,
            "it needs a `screen`, a `sim` page or a `framework` page"
        );
        ensure!(
            case.screen.is_some() || (case.actions.is_empty() && case.then.is_empty()),
            "`actions` and `then` need a `screen`, or nothing would check them"
        );
        ensure!(
            has_page || case.effects.is_empty(),
            "`effects` need a `sim` page or a `framework` page, or nothing would check them"
        );
        ensure!(case.drivers().next().is_some(), "`driver` must be one of {DRIVERS:?}");
        ensure!(
            case.error.is_empty() == (case.verdict == Verdict::Passes),
            "a case has words of the `error` if it fails, and only then"
        );
        Ok(case)
    }

    /// The drivers with which its pages are run.
    pub fn drivers(&self) -> impl Iterator<Item = &'static str> {
        DRIVERS.into_iter().filter(|name| self.driver.as_ref().is_none_or(|only| only == name))
    }

    /// A phone that shows its written screens, if it has any.
    pub fn written_phone(&self) -> Result<Option<WrittenPhone>> {
        let phone = |first| WrittenPhone::new([first].into_iter().chain(&self.then));
        self.screen.as_ref().map(phone).transpose()
    }

    /// Its steps as a workflow file. A tool that should pass may take `patience_ms`.
    pub fn workflow(&self, patience_ms: u32) -> Value {
        let mut steps = self.steps.clone();
        for (step, number) in steps.iter_mut().filter_map(Value::as_object_mut).zip(1..) {
            step.entry("id").or_insert(format!("step-{number}").into());
            let should_fail = self.verdict == Verdict::Fails && number == self.steps.len();
            if step.contains_key("tool") && !should_fail {
                step.entry("timeout_ms").or_insert(patience_ms.into());
            }
        }
        let parameters: Vec<_> = self.params.keys().map(|name| json!({ "name": name })).collect();
        json!({
            "version": 1, "id": "case", "title": self.name, "parameters": parameters, "steps": steps,
        })
    }

    /// Checks a run, given as `tapline run --json` prints it.
    pub fn check_run(&self, run: &Value) -> Result<()> {
        let error = run["error"].as_str().unwrap_or_default();
        let status = match self.verdict {
            Verdict::Passes => "completed",
            Verdict::Fails => "failed",
        };
        ensure!(run["status"] == status, "the run is {}, not {status}. {error}", run["status"]);
        for words in &self.error {
            ensure!(error.contains(words), "`{words}` is not in the error: {error}");
        }
        if let Some(expected) = &self.read {
            let results = run["step_results"].as_array().context("the run has no results")?;
            let read = &results.last().context("no step has run")?["value"];
            ensure!(read == expected, "it read {read}, not {expected}");
        }
        Ok(())
    }

    /// Checks what was done to its written screens.
    pub fn check_actions(&self, phone: &WrittenPhone) -> Result<()> {
        phone.check_actions(&self.actions)
    }

    /// Checks a phone's own record of what was done to its page.
    pub fn check_effects(&self, state: &State) -> Result<()> {
        let as_written = |effect: &Effect| match effect {
            Effect::Reported(message) => json!(message),
            other => json!(other),
        };
        let effects: Value = state.effects.iter().map(as_written).collect();
        let expected = json!(self.effects);
        ensure!(effects == expected, "the effects are {effects}, not {expected}");
        ensure!(state.counts.strays == 0, "{} touches went astray", state.counts.strays);
        Ok(())
    }
}
