//! `cargo xtask peers`: other people's clients drive the rig, which shows that it speaks adb's and
//! the u2 server's protocols and not just Tapline's reading of them.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use tapline_sim::State;

use crate::binary::{isolated, workspace};
use crate::python;
use crate::suite::{Suite, eventually, same, workers};
use crate::user::succeeds;
use tapline_rig::{Rig, Setup};

type Check = fn(&State) -> Result<()>;

/// The functions of `drive.py`, and what each must leave on the phone.
const CLIENTS: [(&str, Check); 2] = [
    ("adbutils", |phone| same((phone.counter, &*phone.screen), (1, "launcher/home"))),
    ("uiautomator2", |phone| {
        let messages: Vec<_> = phone.entries.iter().map(|form| form.get("message")).collect();
        same(messages, [Some(&"Grüße, 世界".to_owned())])
    }),
];

/// Runs each client on several API levels.
pub fn run() -> Result<ExitCode> {
    let python =
        &python::with_requirements("peers", &workspace().join("xtask/peers/requirements.txt"))?;
    let mut suite = Suite::default();
    for api in [26, 30, 34] {
        for (client, check) in CLIENTS {
            suite.add(format!("{client}, API {api}"), move || drive(python, client, api, check));
        }
    }
    Ok(suite.run(workers()))
}

fn drive(python: &Path, client: &str, api: u32, check: Check) -> Result<()> {
    let (rig, home) = (Rig::start()?, tempfile::tempdir()?);
    let phone = rig.add_sim(Setup { api, ..Setup::default() })?;
    let mut script = isolated(python, home.path());
    script.envs(rig.env()).arg(workspace().join("xtask/peers/drive.py"));
    succeeds(script.args([client, phone.serial(), &api.to_string()]))?;
    eventually("the u2 server has ended", || Ok(!phone.runs_u2()))?;
    check(&phone.sim()?.state())
}
