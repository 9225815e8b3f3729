//! Tools that go through Android's own commands rather than the screen.

use tapline_device::{Action, SettingsPanel};

use crate::answered::Answered;
use crate::arguments::Arguments;
use crate::catalog::common::{
    ArgKind, ArgRole, ArgSpec, CallCheck, High, Medium, ToolSpec, Trait, arg,
};
use crate::machine::Machine;
use crate::settle::SETTLE;
use crate::{Delivered, Move, Output, Stall, View, permissions, script};

pub(crate) const TOOLS: &[ToolSpec] = &[
    ToolSpec::phone("open_settings_panel", Medium, "Opens a page of Settings.", |args| {
        Box::new(OpenSettings::new(args))
    })
    .args(&[
        arg("panel", ArgKind::Choice(SettingsPanel::NAMES), "The page.").required(),
        arg(
            "package",
            ArgKind::DottedName,
            "For `app_info` and `notifications`; by default the app in front.",
        )
        .added(),
    ])
    .traits(&[Trait::Navigates, Trait::Occasional])
    .portable(),
    ToolSpec::phone("open_link", Medium, "Opens a web or deep link.", open_link)
        .args(&[
            arg("url", ArgKind::Text, "The link.").required().role(ArgRole::Link),
            arg("package", ArgKind::DottedName, "The app that must open it."),
            arg("prefer_package", ArgKind::DottedName, "The app that opens it if it can.")
                .role(ArgRole::Tuning),
            SETTLE,
        ])
        .rule(names_one_app)
        .traits(&[Trait::Occasional]),
    ToolSpec::phone("stop_app", Medium, "Force-stops an app.", stop_app)
        .args(&[PACKAGE])
        .traits(&[Trait::Occasional]),
    ToolSpec::phone(
        "wake",
        Medium,
        "Turns the screen on, and dismisses a lock screen that needs no PIN.",
        |_| Box::new(Wake),
    )
    .traits(&[Trait::Occasional]),
    ToolSpec::phone(
        "install_app",
        High,
        "Installs an APK, replacing an earlier version.",
        install_app,
    )
    .args(&[arg("path", ArgKind::Text, "The APK on this computer.").required()])
    .traits(&[Trait::UsesHost]),
    ToolSpec::phone("clear_app_data", High, "Wipes an app's data.", clear_app_data)
        .args(&[PACKAGE]),
    ToolSpec::phone(
        "grant_permission",
        High,
        "Grants an app a runtime permission.",
        grant_permission,
    )
    .args(&[PACKAGE, PERMISSION]),
    ToolSpec::phone(
        "shell",
        High,
        "Runs a command in the phone's shell, and reads its output.",
        shell,
    )
    .args(&[arg(
        "command",
        ArgKind::Text,
        "The command. Placeholder values stay data, quoted or not.",
    )
    .required()
    .role(ArgRole::ShellCommand)])
    .traits(&[Trait::Reads]),
];

pub(crate) const PACKAGE: ArgSpec =
    arg("package", ArgKind::DottedName, "The app's package.").required();
pub(crate) const PERMISSION: ArgSpec = arg(
    "permission",
    ArgKind::DottedName,
    "Such as `android.permission.CAMERA`, or just `CAMERA`.",
)
.required();

fn names_one_app(call: &mut CallCheck<'_>) {
    if call.is_given("package") && call.is_given("prefer_package") {
        call.refuse("takes `package` or `prefer_package`, not both");
    }
}

struct OpenSettings {
    name: String,
    package: Option<String>,
}

impl OpenSettings {
    fn new(args: Arguments<'_>) -> Self {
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

struct Wake;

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

fn open_link(args: Arguments<'_>) -> Box<dyn Machine> {
    let url = args.text("url");
    let detail = format!("opened {url}");
    let action = match args.optional("prefer_package") {
        Some(package) => Action::OpenLinkPreferring { url, package },
        None => Action::OpenLink { url, package: args.optional("package") },
    };
    // A link may itself be an act, such as one that confirms a payment.
    Answered::new(detail, action).once()
}

fn stop_app(args: Arguments<'_>) -> Box<dyn Machine> {
    let package = args.text("package");
    Answered::new(format!("stopped {package}"), Action::StopApp(package))
}

fn install_app(args: Arguments<'_>) -> Box<dyn Machine> {
    let path = args.text("path");
    Answered::new(format!("installed {path}"), Action::InstallApp(path.into()))
}

fn clear_app_data(args: Arguments<'_>) -> Box<dyn Machine> {
    let package = args.text("package");
    Answered::new(format!("wiped the data of {package}"), Action::ClearAppData(package))
}

fn grant_permission(args: Arguments<'_>) -> Box<dyn Machine> {
    let package = args.text("package");
    let permission = permissions::full_name(&args.text("permission"));
    Answered::new(
        format!("granted {permission} to {package}"),
        Action::GrantPermission { package, permission },
    )
}

fn shell(args: Arguments<'_>) -> Box<dyn Machine> {
    let action = script::action(args.verbatim("command"), &args.call.script_values);
    Answered::new("ran the command", action).once().read_by(|printed, view| {
        let printed = view.censored_output(printed.trim_end_matches(['\r', '\n']));
        Ok(Output::default().with_value(printed))
    })
}
