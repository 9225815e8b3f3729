//! A headless emulator from the Android SDK, with a virtual device and an adb server of its own.

use std::env;
use std::fs;
use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::settings::Target;
use crate::process::Process;
use crate::suite::eventually_within;
use crate::user::Outcome;
use tapline_rig::AdbServer;

const NAME: &str = "tapline-e2e";
const LOG: &str = "emulator.log";
const BOOT_SECONDS: u64 = 600;
const DISMISS_SECONDS: u64 = 120;
const HEADLESS: &str = "-no-window -gpu swiftshader_indirect -no-snapshot -noaudio -no-boot-anim";
const ABI: &str = if cfg!(target_arch = "aarch64") { "arm64-v8a" } else { "x86_64" };
const OTHER_WAYS: &str = "Or give --serial for an attached phone, or --rig for simulated ones.";

const ADB: &str = "platform-tools/adb";
const AVD_MANAGER: &str = "cmdline-tools/latest/bin/avdmanager";
const EMULATOR: &str = "emulator/emulator";

pub(super) fn sdk_root() -> Option<PathBuf> {
    let named = ["ANDROID_HOME", "ANDROID_SDK_ROOT"].into_iter().filter_map(env::var_os);
    named.map(PathBuf::from).find(|root| root.is_dir())
}

/// An SDK that has all that is needed.
#[derive(Debug)]
pub(super) struct Sdk {
    root: PathBuf,
    image: String,
}

impl Sdk {
    pub(super) fn find(api: u32) -> Result<Self> {
        Self::at(sdk_root(), api)
    }

    fn at(root: Option<PathBuf>, api: u32) -> Result<Self> {
        let image = format!("system-images;android-{api};google_apis;{ABI}");
        let parts = [
            ("cmdline-tools;latest", AVD_MANAGER),
            ("platform-tools", ADB),
            ("emulator", EMULATOR),
            (&image, &image.replace(';', "/")),
        ];
        let is_there = |path| root.as_ref().is_some_and(|root| root.join(path).exists());
        let missing = parts.iter().filter(|(_, path)| !is_there(path));
        let missing: String = missing.map(|(package, _)| format!(" '{package}'")).collect();
        let remedy = format!("\n    sdkmanager --install{missing}\n{OTHER_WAYS}");
        match root {
            Some(root) if missing.is_empty() => Ok(Self { root, image }),
            Some(root) => {
                bail!("the Android SDK in {} is incomplete. Run:{remedy}", root.display())
            }
            None => bail!("there is no Android SDK. Set ANDROID_HOME to one, and run:{remedy}"),
        }
    }

    /// One of its programs, which keeps its keys and virtual devices in `home`.
    fn command(&self, program: &str, home: &Path) -> Command {
        let mut command = Command::new(self.root.join(program));
        command.env("HOME", home).env("ANDROID_AVD_HOME", home);
        for name in ["ANDROID_USER_HOME", "ANDROID_EMULATOR_HOME"] {
            command.env(name, home.join(".android"));
        }
        command.env_remove("ANDROID_SDK_HOME").env_remove("ANDROID_PREFS_ROOT");
        command
    }

    fn create_device(&self, home: &Path) -> Result<()> {
        let mut create = self.command(AVD_MANAGER, home);
        create.args([
            "create",
            "avd",
            "--name",
            NAME,
            "--device",
            "pixel",
            "--package",
            &self.image,
        ]);
        create.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut creating = create.spawn().context("cannot run avdmanager")?;
        // It may ask whether to make a custom hardware profile.
        creating.stdin.take().map(|mut stdin| stdin.write_all(b"no\n"));
        Outcome::from(creating.wait_with_output()?).exits(0).context("avdmanager failed").map(drop)
    }
}

/// Dropping it ends the emulator and its server, and deletes the virtual device.
pub(super) struct Emulator {
    /// Its disk is thrown away, so it need not shut down in order.
    process: Process,
    target: Target,
    _server: AdbServer,
    home: TempDir,
}

impl Emulator {
    pub(super) fn boot(sdk: &Sdk) -> Result<Self> {
        let (home, adb) = (TempDir::with_prefix("tapline-avd-")?, sdk.root.join(ADB));
        // First, because the emulator trusts the key that the server makes.
        let server = AdbServer::start(&adb, home.path())?;
        sdk.create_device(home.path())?;

        let (port, env) = (free_console_port()?, server.client_env());
        let mut start = sdk.command(EMULATOR, home.path());
        start.args(["-avd", NAME, "-port", &port.to_string()]).args(HEADLESS.split(' '));
        let process = Process::start(start.envs(env.clone()), &home.path().join(LOG))?;
        let target = Target { adb, env, serial: format!("emulator-{port}") };
        eprintln!("Booting {} as {}.", sdk.image, target.serial);

        let mut emulator = Self { process, target, _server: server, home };
        emulator.await_boot().with_context(|| emulator.log())?;
        emulator.target.shell("input keyevent 82")?;
        for scale in ["window_animation", "transition_animation", "animator_duration"] {
            emulator.target.shell(&format!("settings put global {scale}_scale 0"))?;
        }
        emulator.dismiss_error_dialogs()?;
        Ok(emulator)
    }

    pub(super) fn target(&self) -> &Target {
        &self.target
    }

    fn await_boot(&mut self) -> Result<()> {
        eventually_within(BOOT_SECONDS, "the emulator has booted", || {
            ensure!(self.process.is_alive()?, "the emulator ended as it booted");
            Ok(self.target.shell("getprop sys.boot_completed").is_ok_and(|done| done == "1"))
        })
    }

    /// After a slow boot, "System UI isn't responding" can hold the focus for good.
    fn dismiss_error_dialogs(&self) -> Result<()> {
        // This keeps new dialogs away, but leaves one that is already up.
        self.target.shell("settings put global hide_error_dialogs 1")?;
        eventually_within(DISMISS_SECONDS, "no error dialog has the focus", || {
            if !error_dialog_has_focus(&self.target.shell("dumpsys window")?) {
                return Ok(true);
            }
            // The dialog ignores Back, and on API 29 also CLOSE_SYSTEM_DIALOGS. Any button closes it.
            self.target.shell("input keyevent KEYCODE_DPAD_DOWN KEYCODE_ENTER")?;
            Ok(false)
        })
    }

    fn log(&self) -> String {
        let log = fs::read(self.home.path().join(LOG)).unwrap_or_default();
        format!("the emulator printed:\n{}", String::from_utf8_lossy(&log))
    }
}

/// Reads `dumpsys window`. Its account of the last freeze comes first and repeats old lines, so
/// only the last word on the focus counts.
fn error_dialog_has_focus(windows: &str) -> bool {
    let focus = windows.lines().rfind(|line| line.contains("mCurrentFocus=")).unwrap_or_default();
    focus.contains("Application Not Responding: ") || focus.contains("Application Error: ")
}

/// An emulator takes an even port for its console, and the next for adb. Those below 5586 are
/// left out, because the developer's own adb server would find an emulator there.
fn free_console_port() -> Result<u16> {
    let is_free = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok();
    let port = (5586..=5682).step_by(2).find(|port| is_free(*port) && is_free(port + 1));
    port.context("no port is free for an emulator")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_error_dialog_that_has_the_focus_now_is_dismissed() {
        let frozen =
            "  mCurrentFocus=Window{1 u0 Application Not Responding: com.android.systemui}\n";
        let crashed = "  mCurrentFocus=Window{2 u0 Application Error: com.android.phone}\n";
        let settings = "  mCurrentFocus=Window{3 u0 com.android.settings/.Settings}\n";
        assert!(error_dialog_has_focus(frozen));
        assert!(error_dialog_has_focus(&format!("{settings}{crashed}")));
        assert!(!error_dialog_has_focus(&format!("{frozen}{settings}")));
    }

    #[test]
    fn just_the_missing_parts_of_an_sdk_are_named() {
        assert!(Sdk::at(None, 34).unwrap_err().to_string().contains("ANDROID_HOME"));

        let sdk = tempfile::tempdir().unwrap();
        for part in [ADB, AVD_MANAGER, &format!("system-images/android-34/google_apis/{ABI}")] {
            fs::create_dir_all(sdk.path().join(part)).unwrap();
        }
        let complaint = |api| Sdk::at(Some(sdk.path().into()), api).unwrap_err().to_string();
        assert!(complaint(34).contains("--install 'emulator'\n"));
        assert!(complaint(29).contains("--install 'emulator' 'system-images;android-29;"));
    }
}
