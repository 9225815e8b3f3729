//! The shell commands that carry out each action.

mod files;
mod gesture;
mod intents;
mod packages;
mod recording;
mod settings;
mod typing;

use std::borrow::Cow;
use std::time::Duration;

use tapline_device::{Action, DeviceError, Key};

pub(crate) use self::gesture::is_double_tap;
pub(crate) use self::recording::RECORDING;
pub(crate) use self::typing::check_length;
use crate::link::COMMAND_TIME;
use crate::output::OWN_REFUSAL;

/// The oldest Android that is supported, as an API level.
pub(crate) const OLDEST_API: u32 = 24;
/// The newest Android whose commands are known. Later ones are taken to be like it.
pub(crate) const NEWEST_API: u32 = 36;
/// The status of a command that failed after its first step, when something had already happened.
pub(crate) const FAILED_MIDWAY: i32 = 98;

pub(crate) const LAUNCHER: &str =
    "-a android.intent.action.MAIN -c android.intent.category.LAUNCHER";
pub(crate) const HOME: &str = "-a android.intent.action.MAIN -c android.intent.category.HOME";
pub(crate) const QUERY_ACTIVITIES: &str = "cmd package query-activities --brief";
pub(crate) const KEYBOARD_STATE: &str = "dumpsys input_method | grep -m 1 mInputShown=";

/// Up to API 30, each `input` starts a Java VM.
const STEP_TIME: Duration = Duration::from_secs(3);
const LONG_JOB_TIME: Duration = Duration::from_secs(10 * 60);
const WAKE_UP: Key = Key::from_code(224);

/// Shell code for one action. It has no `Debug`, because it may hold a secret.
pub(crate) struct Command {
    pub(crate) code: String,
    pub(crate) kind: Kind,
    /// How long it may run.
    pub(crate) allowed: Duration,
}

/// Whose words a command's output is, which decides what they mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Android's tools speak only to refuse.
    Android,
    /// The output and status of a script are its result.
    Script,
}

impl Command {
    /// The command for `action` on a phone with this API level.
    pub(crate) fn new(action: &Action, api: u32) -> Result<Self, DeviceError> {
        Ok(match action {
            Action::Tap(at) => Self::step(gesture::tap(*at)),
            Action::DoubleTap(at) => Self::steps(gesture::double_tap(*at, api)),
            Action::LongPress(at, hold) => {
                Self::step(gesture::swipe(*at, *at, *hold)).lasting(*hold)
            }
            Action::Swipe { from, to, duration } => {
                Self::step(gesture::swipe(*from, *to, *duration)).lasting(*duration)
            }
            Action::Drag { from, to, hold, duration } => {
                Self::steps(gesture::drag(*from, *to, *hold, *duration, api)?)
                    .lasting(hold.saturating_add(*duration))
            }
            Action::PressKey(key) => Self::step(press(&[*key])),
            Action::ReplaceText { text, existing_chars } => {
                Self::steps([typing::clear(*existing_chars, api)?, typing::write(text)?].concat())
            }
            // With no keyboard up, Back would navigate; so the phone checks at the last moment.
            Action::CloseKeyboard => Self::step(format!(
                "if {KEYBOARD_STATE} | grep -q mInputShown=true; then {}; fi",
                press(&[Key::BACK])
            )),
            Action::Wake => Self::steps(vec![press(&[WAKE_UP]), "wm dismiss-keyguard".to_owned()]),
            Action::OpenApp(package) => Self::step(intents::open_app(package)?),
            Action::StopApp(package) => Self::step(packages::stop(package)?),
            Action::OpenSettings { panel, package } => {
                Self::step(intents::open_settings(*panel, package.as_deref(), api)?)
            }
            Action::OpenLink { url, package } => {
                Self::step(intents::open_link(url, package.as_deref())?)
            }
            Action::ClearAppData(package) => Self::step(packages::clear(package)?),
            Action::GrantPermission { package, permission } => {
                Self::step(packages::grant(package, permission)?)
            }
            Action::Shell { script, variables } => Self::script(script, variables)?,
            Action::Taps { at, count, interval } => {
                Self::steps(gesture::taps(*at, *count, *interval, api))
                    .lasting(interval.saturating_mul(*count))
            }
            Action::InsertText(text) => Self::steps(typing::write(text)?),
            Action::EraseText(chars) => Self::steps(typing::erase(*chars)?),
            Action::LaunchApp { package, restart, extras } => {
                Self::step(intents::launch_app(package, *restart, extras, api)?).lasting(STEP_TIME)
            }
            Action::OpenLinkPreferring { url, package } => {
                Self::step(intents::open_link_preferring(url, package)?)
            }
            Action::SetPermissions { package, others, named } => {
                packages::set_permissions(package, *others, named)?
            }
            Action::KillApp(package) => Self::step(packages::kill(package)?),
            Action::SetRotation(quarters) => {
                Self::step(settings::rotate(*quarters)).lasting(STEP_TIME)
            }
            Action::SetLocation { latitude_e7, longitude_e7 } => {
                Self::step(settings::mock_location(*latitude_e7, *longitude_e7, api)?)
            }
            Action::SetMode(mode, is_on) => {
                Self::step(settings::set_mode(*mode, Some(*is_on), api)?)
            }
            Action::ToggleMode(mode) => Self::step(settings::set_mode(*mode, None, api)?),
            Action::ReadMode(mode) => Self::script(&settings::read_mode(*mode, api)?, &[])?,
            Action::StartRecording => Self::step(recording::start(api)),
            Action::SetClipboard(_) | Action::ReadClipboard => {
                return Err(unsupported(
                    "Android's shell cannot reach the clipboard, nor can the helper; use --driver u2",
                ));
            }
            Action::SetSlider(..) => {
                return Err(unsupported(
                    "only the helper driver sets sliders; use --driver helper",
                ));
            }
            _ => return Err(unsupported("this driver does not know that action")),
        })
    }

    /// Installs the APK that has been pushed to `path`, and removes the file.
    pub(crate) fn install(path: &str) -> Self {
        let install = packages::install(path);
        Self::step(format!("trap 'rm -f {path}' EXIT; {install}")).lasting(LONG_JOB_TIME)
    }

    /// Moves the file that has been pushed to `staged` to its place.
    pub(crate) fn place(staged: &str, path: &str, is_media: bool) -> Result<Self, DeviceError> {
        Ok(Self::step(files::place(staged, path, is_media)?).lasting(LONG_JOB_TIME))
    }

    /// Ends the recording if one runs. It prints `kept` if there is then a video to fetch.
    pub(crate) fn end_recording() -> Self {
        Self::step(recording::end())
    }

    /// Removes the video, and answers `reply`.
    pub(crate) fn drop_recording(reply: &str) -> Result<Self, DeviceError> {
        Self::script(&format!("{}; echo {}", recording::remove(), quote(reply)?), &[])
    }

    fn script(script: &str, variables: &[(String, String)]) -> Result<Self, DeviceError> {
        let mut code = String::new();
        for (name, value) in variables {
            if !is_identifier(name) {
                return Err(unsupported(format!("`{name}` cannot name a shell variable")));
            }
            if runs_as_a_number(value) {
                return Err(unsupported(
                    "a value has a command in square brackets, which the phone's shell would run \
                     if it took that value for a number",
                ));
            }
            // The shell's own numeric variables would evaluate what is assigned to them.
            code += &format!("unset {name}; {name}={}; ", quote(value)?);
        }
        // The space keeps a leading dash from being taken for an option.
        code += &format!("eval {}", quote(&format!(" {script}"))?);
        Ok(Self { code, kind: Kind::Script, allowed: LONG_JOB_TIME })
    }

    fn step(code: String) -> Self {
        Self { code, kind: Kind::Android, allowed: COMMAND_TIME }
    }

    /// Runs `steps` up to the first that fails. Only the first can fail with nothing done.
    fn steps(steps: Vec<String>) -> Self {
        let Some((first, rest)) = steps.split_first() else { return Self::step("true".to_owned()) };
        let rest = rest.iter().map(|step| format!("; {step} || exit {FAILED_MIDWAY}"));
        let time = STEP_TIME.saturating_mul(steps.len().try_into().unwrap_or(u32::MAX));
        Self::step(format!("{first} || exit{}", rest.collect::<String>())).lasting(time)
    }

    fn lasting(self, longer: Duration) -> Self {
        Self { allowed: self.allowed.saturating_add(longer), ..self }
    }
}

/// Sets `$user`. It must be a number: older versions of `pm` do not know `--user current`.
fn find_user() -> String {
    let unknown = refuse("the phone does not tell which user is in front");
    format!("user=$(am get-current-user | grep -x '[0-9][0-9]*') || {unknown}")
}

fn refuse(why: &str) -> String {
    format!("{{ echo \"{OWN_REFUSAL}{why}\"; exit 1; }}")
}

fn press(keys: &[Key]) -> String {
    let codes: Vec<String> = keys.iter().map(|key| key.code().to_string()).collect();
    format!("input keyevent {}", codes.join(" "))
}

/// Checks the name of a package or a permission. Quoting would not be enough: `am` and `pm` take
/// a word that starts with `-` for an option, and one with `:` or `/` for a link or a component.
pub(crate) fn name(text: &str) -> Result<&str, DeviceError> {
    let is_name = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    is_name.then_some(text).ok_or_else(|| {
        unsupported(format!("`{text}` is not the name of a package or a permission"))
    })
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Whether `value` is like `a[$(reboot)]`. Wherever mksh wants a number, as in `[ "$v" -gt 0 ]`, it
/// evaluates an array's subscript, however the variable is quoted.
fn runs_as_a_number(value: &str) -> bool {
    let mut open_brackets = 0_usize;
    let mut previous = ' ';
    for c in value.chars() {
        let follows_name = previous.is_ascii_alphanumeric() || previous == '_';
        match (previous, c) {
            (_, '[') if follows_name || open_brackets > 0 => open_brackets += 1,
            (_, ']') => open_brackets = open_brackets.saturating_sub(1),
            (_, '`') | ('$', '(' | '{' | '\\') if open_brackets > 0 => return true,
            _ => {}
        }
        previous = c;
    }
    false
}

fn quote(text: &str) -> Result<Cow<'_, str>, DeviceError> {
    shlex::try_quote(text).map_err(|_| unsupported("a NUL character cannot be sent to the phone"))
}

fn unsupported(why: impl Into<String>) -> DeviceError {
    DeviceError::Unsupported(why.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(action: &Action) -> Result<String, DeviceError> {
        Command::new(action, NEWEST_API).map(|command| command.code)
    }

    #[test]
    fn a_link_is_one_argument_whatever_it_holds() {
        let url = "x://a b?c='d'&e=$(f);`g`\n#~";
        let code = code(&Action::OpenLink { url: url.to_owned(), package: None }).unwrap();
        assert_eq!(shlex::split(&code).unwrap()[5..], ["-d", url]);
    }

    #[test]
    fn a_package_is_never_an_option_or_shell_code() {
        for package in ["", "--user", "a;b", "a b", "a/b", "a:b", "$a"] {
            assert!(code(&Action::ClearAppData(package.to_owned())).is_err(), "{package}");
        }
    }

    #[test]
    fn a_scripts_variables_are_data() {
        let shell = |name: &str| Action::Shell {
            script: "echo \"$v\"".to_owned(),
            variables: vec![(name.to_owned(), "$(id)".to_owned())],
        };
        assert_eq!(code(&shell("v")).unwrap(), r#"unset v; v='$(id)'; eval ' echo "$v"'"#);
        for name in ["", "1v", "v;id", "v[0]"] {
            assert!(code(&shell(name)).is_err(), "{name}");
        }
    }

    #[test]
    fn a_value_that_arithmetic_would_run_is_refused() {
        let compare = |value: &str| Action::Shell {
            script: "[ \"$v\" -gt 0 ]".to_owned(),
            variables: vec![("v".to_owned(), value.to_owned())],
        };
        for value in ["a[$(id)]", "1+a[b[0]+`id`]", "a[${ id;}]", "a[$\\\n(id)]"] {
            assert!(code(&compare(value)).is_err(), "{value}");
        }
        for value in ["7", "a[0] $(id)", "[\"$(id)\"]", "price[$5]"] {
            assert!(code(&compare(value)).is_ok(), "{value}");
        }
    }

    #[test]
    fn a_failure_after_the_first_step_has_its_own_status() {
        let typing = Action::ReplaceText { text: "a".to_owned(), existing_chars: 3 };
        assert_eq!(
            code(&typing).unwrap(),
            "input keycombination 113 29 || exit; input keyevent 67 || exit 98; input text a || exit 98"
        );
    }
}
