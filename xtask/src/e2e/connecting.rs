//! Finding a phone, and saying what to do when that fails.

use std::fs;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::bench::{Bench, Check};
use crate::binary::isolated;
use crate::suite::same;
use crate::user::{Outcome, succeeds};
use tapline_rig::{Link, Setup};

const TAP: [&str; 3] = ["call", "tap", "text=Bills"];

pub(super) const CASES: &[(&str, Check)] = &[
    ("`devices` lists each phone with its state", devices),
    ("`doctor` checks a phone, and gives remedies", doctor),
    ("the only phone is used, and one of several must be chosen", choosing),
    ("no phone", |bench| unusable(bench, Link::Unplugged, &["no phone", "USB debugging"])),
    ("unauthorized", |bench| unusable(bench, Link::Unauthorized, &["unauthorized", "accept"])),
    ("offline", |bench| unusable(bench, Link::Offline, &["offline", "plug it in again"])),
    ("no adb installed", no_adb),
    ("a missing server is started", missing_server),
];

fn devices(bench: &Bench<'_>) -> Result<()> {
    let other = bench.rig.add_sim(Setup { link: Link::Unauthorized, ..Setup::default() })?;
    let listed: Vec<Value> =
        serde_json::from_value(bench.user.tapline(&["devices", "--json"])?.json()?)?;
    let state = |serial| listed.iter().find(|it| it["serial"] == serial).map(|it| &it["state"]);
    same(
        json!([state(bench.phone.serial()), state(other.serial())]),
        json!(["device", "unauthorized"]),
    )?;
    bench.user.tapline(&["devices"])?.exits(0)?.says(&[other.serial(), "Allow USB debugging"])
}

fn doctor(bench: &Bench<'_>) -> Result<()> {
    let topics = ["adb", "driver", "phones", "API level: 34", "input", "dump time"];
    bench.user.tapline(&["doctor"])?.exits(0)?.says(&topics)?;
    same(bench.state()?.screen, "launcher/home")?;
    bench.quirk(|quirks| (quirks.refuses_input, quirks.locked) = (true, true))?;
    let remedies = ["Security settings", "unlock the phone", "tapline driver install"];
    bench.user.tapline(&["doctor", "--driver", "u2"])?.exits(4)?.says(&remedies)
}

fn choosing(bench: &Bench<'_>) -> Result<()> {
    bench.user.tapline(&TAP)?.exits(0)?;
    same(bench.state()?.screen, "bills/sign_in")?;
    let other = bench.rig.add_sim(Setup::default())?;
    let refusal = bench.user.tapline(&TAP)?.exits(2)?;
    refusal.says(&["several", bench.phone.serial(), other.serial(), "-d SERIAL"])?;
    succeeds(bench.user.command(&TAP).env("ANDROID_SERIAL", other.serial()))?;
    same(other.sim()?.state().screen, "bills/sign_in")
}

fn unusable(bench: &Bench<'_>, link: Link, message: &[&str]) -> Result<()> {
    bench.phone.set_link(link);
    bench.rig.attach(&bench.phone)?;
    bench.user.tapline(&TAP)?.exits(4)?.says(message)?;
    bench.user.tapline(&["doctor"])?.exits(4)?.says(message)
}

/// Ends the rig's server, and spells its address in the way that lets a client start another.
fn vacated_address(bench: &Bench<'_>) -> Result<String> {
    bench.rig.kill_server();
    let port = bench.rig.env().into_iter().find(|(name, _)| *name == "ANDROID_ADB_SERVER_PORT");
    Ok(format!("tcp:{}", port.context("the rig names no port")?.1))
}

fn no_adb(bench: &Bench<'_>) -> Result<()> {
    let empty = bench.user.home().join("bin");
    fs::create_dir(&empty)?;
    let mut tap = bench.user.command(&TAP);
    tap.env("ADB_SERVER_SOCKET", vacated_address(bench)?).env("PATH", empty);
    Outcome::from(tap.output()?).exits(4)?.says(&["adb is not installed", "platform-tools"])
}

fn missing_server(bench: &Bench<'_>) -> Result<()> {
    let (address, home) = (vacated_address(bench)?, bench.user.home());
    let mut tap = bench.user.command(&TAP);
    tap.args(["-d", bench.phone.serial()]).env("ADB_SERVER_SOCKET", &address).env("TMPDIR", home);
    let tapped = tap.output();
    isolated("adb", home).args(["-L", &address, "kill-server"]).output()?;
    Outcome::from(tapped?).exits(0)?;
    same(bench.state()?.screen, "bills/sign_in")
}
