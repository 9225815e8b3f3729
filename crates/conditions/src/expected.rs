//! Checking a step's `expected_state`.

mod absence;

use tapline_device::{App, ResolveError, Scene, text};
use tapline_model::{Args, ExpectedState, Values};

use crate::params;

/// How a screen measures up to an expected state. Texts in it are whole and unescaped, so that
/// secrets can be masked by value.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// Each expectation that does not hold, as a clause that says what was sought.
    pub unmet: Vec<String>,
    /// The first text that was sought on the screen in vain, for finding the nearest labels.
    pub sought: String,
    /// What could not be checked, and why.
    pub notes: Vec<String>,
    /// Whether the screen is known to lack something that must be on it.
    is_anything_missing: bool,
}

/// Checks `expected`, whose placeholders are filled in, against `scene`. Only `foreground_app`
/// needs `apps`, for their labels.
///
/// ```
/// use tapline_model::ExpectedState;
/// use tapline_model::device::Scene;
///
/// let scene = Scene::from_dump(r#"<hierarchy><node text="Payment failed"/></hierarchy>"#)?;
/// let verdict = tapline_conditions::check_expected(&ExpectedState::texts(["Paid"]), &scene, &[]);
/// assert_eq!(verdict.unmet, [r#"the text "Paid" is not on the screen"#]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check_expected(expected: &ExpectedState, scene: &Scene, apps: &[App]) -> Verdict {
    let mut verdict = Verdict::default();
    let values = &expected.filled_values;
    if let Some(package) = &expected.package_name {
        verdict.check_package(package, scene);
    }
    if let Some(label) = &expected.foreground_app {
        verdict.check_app(label, scene, apps);
    }
    if let Some(title) = &expected.window_title {
        verdict.check_title(title, values, scene);
    }
    for text in &expected.screen_text_contains {
        verdict.check_text(text, values, scene);
    }
    for fields in &expected.element_present {
        verdict.check_element(fields, values, scene);
    }
    if let Some(toast) = &expected.toast {
        verdict.check_toast(toast, values, scene);
    }
    if let Some(up) = expected.keyboard_visible.filter(|up| *up != scene.keyboard().is_shown()) {
        let (wanted, actual) = if up { ("up", "down") } else { ("down", "up") };
        verdict.lack(format!("the keyboard is {actual}, not {wanted}"));
    }
    verdict.check_absences(expected, scene);
    verdict
}

impl Verdict {
    /// Whether every expectation that could be checked holds.
    pub fn holds(&self) -> bool {
        self.unmet.is_empty()
    }

    /// Whether it holds, for telling from the screens before and after an action that the action
    /// happened; `None` if it cannot tell.
    ///
    /// Only something that was missing counts as a no. A button also goes away when its app
    /// restarts or its session ends, so its going proves nothing.
    #[doc(hidden)]
    pub fn as_evidence(&self) -> Option<bool> {
        if self.is_anything_missing {
            Some(false)
        } else if self.holds() && self.notes.is_empty() {
            Some(true)
        } else {
            None
        }
    }

    fn check_package(&mut self, package: &str, scene: &Scene) {
        if !self.passes_over_blank(package, "package")
            && !scene.package().eq_ignore_ascii_case(package.trim())
        {
            self.wrong_app(scene, format!("{} is in front, not {package}", in_front(scene)));
        }
    }

    fn check_app(&mut self, label: &str, scene: &Scene, apps: &[App]) {
        let listed = apps.iter().filter(|app| app.package.eq_ignore_ascii_case(scene.package()));
        let mut entries: Vec<_> = listed.cloned().collect();
        if entries.is_empty() {
            entries.push(App::new(scene.package()));
        }
        if !self.passes_over_blank(label, "app") && !entries.iter().any(|app| app.answers_to(label))
        {
            let shown = match entries.iter().find_map(|app| app.label.as_ref()) {
                Some(actual) => format!("\"{actual}\" ({})", scene.package()),
                None => in_front(scene).to_owned(),
            };
            self.wrong_app(scene, format!("{shown} is in front, not \"{label}\""));
        }
    }

    fn check_title(&mut self, title: &str, values: &Values, scene: &Scene) {
        match &scene.foreground().window_title {
            _ if self.passes_over_blank(title, "window title") => {}
            Some(actual) if values.phrase(title).is_in(actual) => {}
            Some(actual) => {
                self.lack(format!("the window title is \"{actual}\", not \"{title}\""));
            }
            None => self
                .notes
                .push(format!("the window title is unobtainable, so \"{title}\" was not checked")),
        }
    }

    fn check_text(&mut self, text: &str, values: &Values, scene: &Scene) {
        if !self.passes_over_blank(text, "text") && !scene.shows(&values.phrase(text)) {
            self.miss(
                text,
                format!("the text \"{text}\" is not on the screen{}", scene.hint_for_missing(text)),
            );
        }
    }

    fn check_toast(&mut self, text: &str, values: &Values, scene: &Scene) {
        let is_shown = scene.toasts().iter().any(|toast| values.phrase(text).is_in(&toast.text));
        if !self.passes_over_blank(text, "toast") && !is_shown {
            self.lack(match scene.toasts().last() {
                Some(other) => format!("the toast says \"{}\", not \"{text}\"", other.text),
                None => format!("no toast has said \"{text}\""),
            });
        }
    }

    fn check_element(&mut self, fields: &Args, values: &Values, scene: &Scene) {
        match params::selector(fields, values) {
            Ok(selector) => match selector.find_shown(scene) {
                Ok(matches) if !matches.is_empty() => {}
                Ok(_) => self.miss(selector.sought(), selector.why_unseen(scene)),
                Err(error @ ResolveError::NotFound(_)) => {
                    self.miss(selector.sought(), error.to_string());
                }
                // The element may be there.
                Err(error) => {
                    self.note_sought(selector.sought());
                    self.unmet.push(error.to_string());
                }
            },
            Err(reason) => self.unmet.push(reason),
        }
    }

    /// An app that the phone does not name may be the expected one.
    fn wrong_app(&mut self, scene: &Scene, unmet: String) {
        self.is_anything_missing |= !scene.package().is_empty();
        self.unmet.push(unmet);
    }

    fn miss(&mut self, sought: &str, unmet: String) {
        self.note_sought(sought);
        self.lack(unmet);
    }

    /// Notes an expectation that is known not to hold.
    fn lack(&mut self, unmet: String) {
        self.is_anything_missing = true;
        self.unmet.push(unmet);
    }

    fn note_sought(&mut self, sought: &str) {
        if self.sought.is_empty() {
            self.sought = sought.to_owned();
        }
    }

    /// A placeholder may have a blank value, as an optional column of a form does.
    fn passes_over_blank(&mut self, expected: &str, what: &str) -> bool {
        let is_blank = text::fold(expected).is_empty();
        if is_blank {
            self.notes.push(format!("an expected {what} is blank, so it was not checked"));
        }
        is_blank
    }
}

fn in_front(scene: &Scene) -> &str {
    if scene.package().is_empty() { "an unknown app" } else { scene.package() }
}
