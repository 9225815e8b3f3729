//! Opening apps, and going home.

pub(crate) mod launch;
mod launcher;
mod prompt;

use tapline_device::{Action, App, Key, text};

use self::launcher::IconSearch;
use crate::arguments::Arguments;
use crate::catalog::common::{ArgKind, ArgRole, Medium, ToolSpec, Trait, arg};
use crate::machine::Machine;
use crate::{Delivered, Move, Output, Stall, View};

pub(crate) const TOOLS: &[ToolSpec] = &[
    ToolSpec::phone("open_app", Medium, "Brings an app to the front.", |args| {
        Box::new(OpenApp::new(args))
    })
    .args(&[arg("target", ArgKind::Text, "Its package, or its label in the launcher.")
        .required()
        .role(ArgRole::App)])
    .traits(&[Trait::Navigates])
    .portable(),
    ToolSpec::phone("press_home", Medium, "Goes to the launcher.", |_| Box::new(PressHome))
        .traits(&[Trait::Navigates, Trait::Occasional])
        .portable(),
];

struct OpenApp {
    target: String,
    search: IconSearch,
}

impl OpenApp {
    fn new(args: Arguments<'_>) -> Self {
        let target = args.text("target");
        Self { search: IconSearch::new(&target), target }
    }

    /// The package that the target names, as far as the list of apps tells.
    fn package(&self, apps: &[App]) -> Result<Option<String>, Stall> {
        let name = text::fold(&self.target);
        let phrase = text::Phrase::new(&self.target);
        let tests: [&dyn Fn(&App) -> bool; 4] = [
            &|app| app.package.eq_ignore_ascii_case(&name),
            &|app| app.label.as_deref().is_some_and(|label| text::fold(label) == name),
            &|app| has_all_labels(apps) && app.label.as_ref().is_some_and(|it| phrase.is_in(it)),
            // Android's own apps are named after their packages.
            &|app| app.package.strip_prefix("com.android.") == Some(&name),
        ];
        for test in tests {
            let fitting = apps.iter().filter(|app| test(app));
            let mut packages: Vec<_> = fitting.map(|app| app.package.as_str()).collect();
            packages.dedup();
            match packages[..] {
                [] => {}
                [package] => return Ok(Some(package.to_owned())),
                _ => return Err(several_apps(&self.target, &packages)),
            }
        }
        Ok(self.is_package(apps).then(|| self.target.clone()))
    }

    /// Labels such as "Booking.com" have one dot; on a phone that lists no apps, take any dot.
    fn is_package(&self, apps: &[App]) -> bool {
        let dots = if apps.is_empty() { 1 } else { 2 };
        self.target.matches('.').count() >= dots
            && self.target.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '_'))
    }
}

fn several_apps(target: &str, names: &[&str]) -> Stall {
    let names = names.join(", ");
    Stall::Failed(format!("several apps answer to \"{target}\"; name one of {names}"))
}

fn has_all_labels(apps: &[App]) -> bool {
    !apps.is_empty() && apps.iter().all(|app| app.label.is_some() || app.is_home)
}

impl Machine for OpenApp {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let apps = view.installed_apps()?;
        if let Some(package) = self.package(apps)? {
            return Ok(Move::act(Action::OpenApp(package.clone()), format!("opened {package}")));
        }
        // No adb command lists labels, so on a real phone the launcher is the only way.
        let found = if has_all_labels(apps) { None } else { self.search.next(view)? };
        found.ok_or_else(|| {
            let known = apps
                .iter()
                .flat_map(|app| app.label.iter().chain([&app.package]))
                .map(String::as_str);
            let alike = apps
                .iter()
                .find(|app| app.answers_to(&self.target))
                .map(|app| app.package.as_str());
            let hint = text::did_you_mean(&self.target, known)
                .or(alike)
                .map(|it| format!("; did you mean {it}?"));
            Stall::Failed(format!(
                "no app has the package or label \"{}\"{}",
                self.target,
                hint.unwrap_or_default()
            ))
        })
    }

    fn check(&self, delivered: &Delivered<'_>, view: &View<'_>) -> Result<Output, Stall> {
        let (apps, scene) = (view.installed_apps()?, view.screen()?);
        let front = scene.package();
        let by_icon = delivered.before.target.is_some();
        let package = self.package(apps)?.filter(|_| !by_icon);
        let is_prompt = prompt::is_showing(scene) && package.as_deref() != Some(front);
        let is_as_before = delivered.before.screen == Some(view.screen_fingerprint()?);
        let is_named = package.as_ref().and_then(|package| prompt::names(scene, package, apps));
        // A prompt that was up before the launch may be any app's, unless it names this one.
        if is_prompt && is_named.unwrap_or(!is_as_before) {
            return Ok(Output::saying(format!("a prompt of {front} lies over it")));
        }
        let is_open = match package {
            Some(package) => {
                let fronts = [Some(front), scene.foreground().package.as_deref()];
                fronts.into_iter().flatten().any(|front| front.eq_ignore_ascii_case(&package))
            }
            None => delivered.before.package() != Some(front) && !prompt::is_installer(front),
        };
        if !is_open && !delivered.has_expectation {
            let hint = if is_prompt { "; answer its prompt first" } else { "" };
            let why = format!("{front} is in front, not {}{hint}", self.target);
            return Err(Stall::not_ready(why));
        }
        let learnt_app = (is_open && by_icon).then(|| App::new(front).labelled(&self.target));
        Ok(Output { learnt_app, ..Output::default() })
    }

    fn only_sets_state(&self) -> bool {
        true
    }

    fn depends_on_screen(&self) -> bool {
        false
    }

    fn compares_screens(&self) -> bool {
        true
    }
}

struct PressHome;

impl Machine for PressHome {
    fn next<'a>(&mut self, _: &View<'a>) -> Result<Move<'a>, Stall> {
        Ok(Move::act(Action::PressKey(Key::HOME), "pressed home"))
    }

    fn check(&self, delivered: &Delivered<'_>, view: &View<'_>) -> Result<Output, Stall> {
        if delivered.has_expectation {
            return Ok(Output::default());
        }
        let front = view.screen()?.package();
        match is_launcher(front, view.installed_apps()?) {
            Some(true) => Ok(Output::default()),
            Some(false) => Err(Stall::not_ready(format!("{front} is in front, not a launcher"))),
            None => Ok(Output::saying("this phone names no launcher, so that was not checked")),
        }
    }

    fn only_sets_state(&self) -> bool {
        true
    }

    fn depends_on_screen(&self) -> bool {
        false
    }
}

/// `None` if the phone names no launcher.
fn is_launcher(package: &str, apps: &[App]) -> Option<bool> {
    let mut launchers = apps.iter().filter(|app| app.is_home).peekable();
    launchers.peek().is_some().then(|| launchers.any(|app| app.package == package))
}
