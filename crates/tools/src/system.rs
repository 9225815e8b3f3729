//! Tools that go through Android's own commands rather than the screen.

use tapline_device::{Action, SettingsPanel};

use crate::arguments::Arguments;
use crate::machine::Machine;
use crate::{Delivered, Move, Output, Stall, View, script};

pub(crate) struct OpenSettings {
    name: String,
    package: Option<String>,
}

impl OpenSettings {
    pub(crate) fn new(args: Arguments<'_>) -> Self {
        Self { name: args.text("panel").to_ascii_lowercase(), package: args.optional("package") }
    }

    fn panel(&self) -> SettingsPanel {
        SettingsPanel::parse(&self.name).unwrap_or(SettingsPanel::SystemSettings)
    }
}

impl Machine for OpenSettings {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let package = match &self.package {
            _ if !self.panel().needs_package() => None,
            Some(package) => Some(package.clone()),
            None => Some(view.screen()?.package().to_owned()),
        };
        let about = package.as_ref().map(|package| format!(" of {package}")).unwrap_or_default();
        Ok(Move::act(
            Action::OpenSettings { panel: self.panel(), package },
            format!("opened the {} panel{about}", self.name),
        ))
    }

    fn check(&self, _: &Delivered<'_>, _: &View<'_>) -> Result<Output, Stall> {
        Ok(Output::default())
    }

    fn only_sets_state(&self) -> bool {
        !self.depends_on_screen()
    }

    fn depends_on_screen(&self) -> bool {
        self.panel().needs_package() && self.package.is_none()
    }
}

pub(crate) struct Wake;

impl Machine for Wake {
    fn next<'a>(&mut self, _: &View<'a>) -> Result<Move<'a>, Stall> {
        Ok(Move::act(Action::Wake, "woke the phone"))
    }

    fn check(&self, delivered: &Delivered<'_>, view: &View<'_>) -> Result<Output, Stall> {
        match view.screen()?.obstacle().filter(|_| !delivered.has_expectation) {
            Some(_) => Err(Stall::not_ready("the screen is on, but no app can be used")),
            None => Ok(Output::default()),
        }
    }

    fn only_sets_state(&self) -> bool {
        true
    }

    fn depends_on_screen(&self) -> bool {
        false
    }
}

/// A command whose own answer is its check: the phone refuses it if it fails.
pub(crate) struct Command {
    action: Action,
    detail: String,
}

impl Command {
    pub(crate) fn new(args: Arguments<'_>) -> Self {
        let package = args.text("package");
        let (detail, action) = match args.call.tool.as_str() {
            "stop_app" => (format!("stopped {package}"), Action::StopApp(package)),
            "clear_app_data" => {
                (format!("wiped the data of {package}"), Action::ClearAppData(package))
            }
            "install_app" => (
                format!("installed {}", args.text("path")),
                Action::InstallApp(args.text("path").into()),
            ),
            "open_link" => {
                let url = args.text("url");
                (
                    format!("opened {url}"),
                    Action::OpenLink { url, package: args.optional("package") },
                )
            }
            "grant_permission" => {
                let name = args.text("permission");
                let permission = if name.contains('.') {
                    name
                } else {
                    format!("android.permission.{}", name.to_uppercase())
                };
                (
                    format!("granted {permission} to {package}"),
                    Action::GrantPermission { package, permission },
                )
            }
            _ => (
                "ran the command".to_owned(),
                script::action(args.verbatim("command"), &args.call.script_values),
            ),
        };
        Self { action, detail }
    }
}

impl Machine for Command {
    fn next<'a>(&mut self, _: &View<'a>) -> Result<Move<'a>, Stall> {
        Ok(Move::act(self.action.clone(), &self.detail))
    }

    fn check(&self, delivered: &Delivered<'_>, view: &View<'_>) -> Result<Output, Stall> {
        if !matches!(self.action, Action::Shell { .. }) {
            return Ok(Output::default());
        }
        let output = view.censored_output(delivered.reply.output.trim_end_matches(['\r', '\n']));
        match delivered.reply.status {
            0 => Ok(Output::default().with_value(output)),
            status => {
                Err(Stall::Failed(format!("the command exited with status {status}: {output}")))
            }
        }
    }

    fn foreseen_action(&self) -> Option<Action> {
        Some(self.action.clone())
    }

    /// A link may itself be an act, such as one that confirms a payment.
    fn only_sets_state(&self) -> bool {
        !matches!(self.action, Action::Shell { .. } | Action::OpenLink { .. })
    }

    fn depends_on_screen(&self) -> bool {
        false
    }
}
