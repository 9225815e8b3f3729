//! The services, and the phone's files.

use std::fs;

use anyhow::{Result, ensure};

use super::{Bench, Case};
use crate::suite::same;

pub(super) const CASES: &[Case] = cases![
    each_form_of_shell_treats_output_its_own_way,
    the_phone_has_its_own_files_also_for_scripts_on_stdin,
    a_file_comes_back_as_it_was_pushed,
];

fn each_form_of_shell_treats_output_its_own_way() -> Result<()> {
    let bench = Bench::new(34)?;
    let line = "echo hi; echo err >&2; exit 7";
    same(bench.shell(line)?, ("hi\n".into(), "err\n".into(), 7))?;
    same(bench.adb(&["shell", "-tt", line], "")?.0, "hi\r\nerr\r\n")?;
    same(bench.adb(&["exec-out", line], "")?, ("hi\nerr\n".into(), String::new(), 0))?;
    same(bench.shell("kill -9 $$")?.2, 137)?;
    same(bench.shell("python3")?.2, 127)?;
    same(bench.out("seq 300000")?.lines().count(), 300_000)?;
    ensure!(bench.phone.requests().iter().any(|request| request == &format!("exec:{line}")));
    Ok(())
}

fn the_phone_has_its_own_files_also_for_scripts_on_stdin() -> Result<()> {
    let bench = Bench::new(34)?;
    let script = "cd /data/local/tmp && echo $$ >pid && kill -0 $(cat pid) && pwd\n";
    same(bench.adb(&["shell", "sh"], script)?.0, "/data/local/tmp\n")?;
    ensure!(bench.phone.file("/data/local/tmp/pid").is_file());
    same(bench.adb(&["shell", "read -N 8 text; echo $text"], "/sdcard!")?.0, "/sdcard!\n")
}

fn a_file_comes_back_as_it_was_pushed() -> Result<()> {
    let (bench, dir) = (Bench::new(34)?, tempfile::tempdir()?);
    let [sent, back] = ["sent", "back"].map(|name| dir.path().join(name).display().to_string());
    let content = b"/sdcard\0\xff".repeat(400_000);
    fs::write(&sent, &content)?;
    same(bench.adb(&["push", &sent, "/sdcard/new/file"], "")?.2, 0)?;
    same(bench.adb(&["pull", "/sdcard/new/file", &back], "")?.2, 0)?;
    ensure!(fs::read(&back)? == content);
    same(bench.adb(&["pull", "/sdcard/missing", &back], "")?.2, 1)?;
    same(bench.adb(&["push", &sent, "/system/bin/sh"], "")?.2, 1)
}
