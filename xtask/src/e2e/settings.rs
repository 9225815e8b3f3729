//! The suite on the stock Settings app, in English, which runs on real Android as on the rig.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::suite::{eventually_within, same};
use crate::user::{Outcome, User, holds, step, succeeds};

const BROWSE: &str = include_str!("../../e2e/browse.json");
const DEVICE_NAME: &str = include_str!("../../e2e/device-name.json");
const AIRPLANE: &str = include_str!("../../e2e/airplane.json");

type Check = fn(&User<'_>, &Target) -> Result<()>;

pub(super) const CASES: [(&str, Check); 3] = [
    ("open, tap, go back and read a list", browse),
    ("type into a filled field", type_a_name),
    ("a killed run resumes without tapping again", kill_and_resume),
];

/// A phone as `adb` reaches it, which is how Tapline's word is checked.
pub(super) struct Target {
    pub(super) adb: PathBuf,
    /// The variables that lead to its server.
    pub(super) env: Vec<(&'static str, String)>,
    pub(super) serial: String,
}

impl Target {
    pub(super) fn shell(&self, line: &str) -> Result<String> {
        let mut adb = Command::new(&self.adb);
        adb.envs(self.env.clone()).args(["-s", &self.serial, "shell", line]).stdin(Stdio::null());
        Ok(succeeds(&mut adb)?.stdout.trim().to_owned())
    }

    fn close_settings(&self) -> Result<()> {
        self.shell("am force-stop com.android.settings").map(drop)
    }

    fn airplane_mode(&self) -> Result<bool> {
        Ok(self.shell("settings get global airplane_mode_on")? == "1")
    }
}

fn browse(user: &User<'_>, phone: &Target) -> Result<()> {
    phone.close_settings()?;
    user.on_phone(&["doctor"])?.exits(0)?;
    let run = user.run(BROWSE, &[])?.exits(0)?.json()?;
    holds(&run["variables"]["rows"].to_string(), &["Network & internet", "Display", "About"])
}

fn type_a_name(user: &User<'_>, phone: &Target) -> Result<()> {
    phone.close_settings()?;
    let text = if user.driver() != "stock" { "Grüße, 世界" } else { r#"a$b & 'c' "d" 50%s"# };
    let run = user.run(DEVICE_NAME, &["-p", &format!("text={text}")])?.exits(0)?.json()?;
    same(&run["variables"]["held"], text)
}

fn kill_and_resume(user: &User<'_>, phone: &Target) -> Result<()> {
    phone.close_settings()?;
    let before = phone.airplane_mode()?;
    let mut running = user.start(AIRPLANE, &["-p", &format!("to={}", !before)])?;
    let flipped = eventually_within(300, "airplane mode flips", || {
        Ok(running.try_wait()?.is_some() || phone.airplane_mode()? != before)
    });
    running.kill()?;
    let killed = Outcome::from(running.wait_with_output()?);
    flipped?;
    ensure!(phone.airplane_mode()? != before, "airplane mode did not flip: {killed}");

    let waiting = user.tapline(&["resume", "--json"])?.exits(3)?.json()?;
    same(&waiting["waiting"]["reason"], "input")?;
    user.tapline(&["answer", waiting["id"].as_str().unwrap_or_default(), "yes"])?.exits(0)?;
    user.tapline(&["resume"])?.exits(0)?;
    same(phone.airplane_mode()?, !before).context("the tap was repeated")?;

    let args = json!({ "text": "Airplane mode", "match": "exact", "value": before });
    user.completes([step("set_checked", args)])?;
    same(phone.airplane_mode()?, before)
}
