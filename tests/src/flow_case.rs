//! One case of `fixtures/flows/`: a Maestro flow, its screens, and what must come of them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use tapline_device::{Point, Scene};

use crate::written::is_at;

const HEADER: &str = "appId: org.example.app\n---\n";

/// A flow with all that it meets.
#[derive(Default, Serialize)]
pub struct FlowCase {
    /// Its file and title, such as `matching/A bare number is a text`.
    pub name: String,
    /// The text of `flow.yaml`, and of its subflows and scripts.
    pub files: BTreeMap<String, String>,
    /// The values from outside.
    pub given: BTreeMap<String, String>,
    /// What the phone shows, in order.
    pub screens: Vec<FlowScreen>,
    #[serde(skip)]
    outcome: Vec<String>,
    #[serde(skip)]
    outcome_in_maestro: Option<Vec<String>>,
    #[serde(skip)]
    seconds: Option<f64>,
}

/// One screen of a case.
#[derive(Serialize)]
pub struct FlowScreen {
    /// Its dump.
    pub xml: String,
    /// How long after the one before it comes by itself. With none, an action brings it.
    pub after_seconds: Option<f64>,
}

/// What an engine did with a case.
#[derive(Debug, Default, Deserialize)]
pub struct FlowOutcome {
    /// Each action in the README's words, after the number of the screen that it met.
    pub actions: Vec<(usize, String)>,
    /// Why the flow failed, if it did.
    pub error: Option<String>,
    /// How long it ran.
    pub seconds: f64,
    /// How often it read the screen.
    pub looks: usize,
}

impl FlowCase {
    /// The file that is run.
    pub const FLOW: &str = "flow.yaml";

    /// Every case, by the names of their files.
    pub fn all() -> Result<Vec<Self>> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/flows");
        let mut files = Vec::new();
        for entry in fs::read_dir(folder)? {
            files.push(entry?.path());
        }
        files.retain(|file| file.extension().is_some_and(|extension| extension == "txt"));
        files.sort();

        let mut cases = Vec::new();
        for file in files {
            let kind = file.file_stem().unwrap_or_default().display();
            for written in format!("\n{}", fs::read_to_string(&file)?).split("\n== ").skip(1) {
                let title = written.lines().next().unwrap_or_default();
                let name = format!("{kind}/{title}");
                cases.push(Self::read(&name, written).context(name)?);
            }
        }
        Ok(cases)
    }

    /// Reads the sections that follow a title.
    pub fn read(name: &str, written: &str) -> Result<Self> {
        let mut case = Self { name: name.to_owned(), ..Self::default() };
        for section in written.split("\n[").skip(1) {
            let (heading, body) = section.split_once(']').context("a heading has no `]`")?;
            let lines: Vec<_> =
                body.lines().filter(|it| !it.is_empty()).map(String::from).collect();
            match heading.split(' ').collect::<Vec<_>>()[..] {
                ["flow"] => case.add_file(Self::FLOW, &lines),
                ["file", name] => case.add_file(name, &lines),
                ["given"] => {
                    let pairs = lines.iter().filter_map(|line| line.split_once('='));
                    case.given.extend(pairs.map(|(name, value)| (name.into(), value.into())));
                }
                ["screen"] => case.add_screen(&lines, None),
                ["screen", "after", seconds, "s"] => {
                    case.add_screen(&lines, Some(seconds.parse()?))
                }
                ["outcome"] => case.outcome = lines,
                ["outcome", "in", "Maestro"] => case.outcome_in_maestro = Some(lines),
                ["takes", seconds, "s"] => case.seconds = Some(seconds.parse()?),
                _ => bail!("there is no section `[{heading}]`"),
            }
        }
        if case.screens.is_empty() {
            case.add_screen(&["Home".to_owned()], None);
        }
        Ok(case)
    }

    fn add_file(&mut self, name: &str, lines: &[String]) {
        let needs_header = name.ends_with(".yaml") && !lines.iter().any(|line| line == "---");
        let header = if needs_header { HEADER } else { "" };
        self.files.insert(name.to_owned(), format!("{header}{}\n", lines.join("\n")));
    }

    fn add_screen(&mut self, lines: &[String], after_seconds: Option<f64>) {
        let mut nodes = String::new();
        for (line, top) in lines.iter().zip((200..).step_by(200)) {
            if line.trim_start().starts_with('<') {
                nodes += line;
            } else {
                nodes += &format!("<node text='{line}' bounds='[0,{top}][1080,{}]'/>", top + 100);
            }
        }
        let window = format!("<node class='FrameLayout' bounds='[0,0][1080,2400]'>{nodes}</node>");
        let xml = format!("<hierarchy>{window}</hierarchy>");
        let xml = xml.replace("<node ", "<node package='org.example.app' ");
        self.screens.push(FlowScreen { xml, after_seconds });
    }

    /// Whether Tapline is meant to do something else than Maestro.
    pub fn differs(&self) -> bool {
        self.outcome_in_maestro.is_some()
    }

    /// Checks what Tapline did, on simulated time.
    pub fn check(&self, found: &FlowOutcome) -> Result<()> {
        let verdict = self.check_against(&self.outcome, found, 1.5)?;
        let words = verdict.strip_prefix("fails: ").unwrap_or_default();
        let error = found.error.as_deref().unwrap_or_default();
        ensure!(error.contains(words), "`{words}` is not in the error: {error}");
        Ok(())
    }

    /// Checks what Maestro did, on real time. Its errors have other words.
    pub fn check_maestro(&self, found: &FlowOutcome) -> Result<()> {
        let expected = self.outcome_in_maestro.as_ref().unwrap_or(&self.outcome);
        self.check_against(expected, found, 6.0).map(drop)
    }

    /// Checks the actions, the verdict and the time, and returns the verdict's line.
    fn check_against<'e>(
        &self,
        expected: &'e [String],
        found: &FlowOutcome,
        spare_seconds: f64,
    ) -> Result<&'e str> {
        let (verdict, actions) = expected.split_last().context("the case has no outcome")?;
        ensure!(
            verdict == "passes" || verdict.starts_with("fails: "),
            "an outcome ends in `passes` or `fails: WORDS`, not in `{verdict}`"
        );
        let mut described = Vec::new();
        for (number, (screen, action)) in found.actions.iter().enumerate() {
            let screen = self.screens.get(*screen).context("there is no such screen")?;
            let scene = Scene::from_dump(&screen.xml)?;
            described.push(match actions.get(number) {
                Some(wanted) if is_same_touch(action, wanted, &scene) => wanted,
                _ => action,
            });
        }
        let error = found.error.as_deref().unwrap_or("it passed");
        ensure!(described.iter().copied().eq(actions), "the actions are {described:?}; {error}");
        ensure!(found.error.is_none() == (verdict == "passes"), "not `{verdict}`: {error}");
        if let Some(seconds) = self.seconds {
            let range = seconds - 0.1..seconds + spare_seconds;
            ensure!(range.contains(&found.seconds), "it took {} s, not {seconds}", found.seconds);
        }
        Ok(verdict)
    }
}

/// Whether an `action` such as `tap 540,250` is the one `wanted`, such as `tap Save`.
fn is_same_touch(action: &str, wanted: &str, scene: &Scene) -> bool {
    let place_and_point = || {
        let (verb, point) = action.rsplit_once(' ')?;
        let (x, y) = point.split_once(',')?;
        Some((wanted.strip_prefix(verb)?.trim(), Point::new(x.parse().ok()?, y.parse().ok()?)))
    };
    place_and_point().is_some_and(|(place, point)| is_at(place, point, scene))
}
