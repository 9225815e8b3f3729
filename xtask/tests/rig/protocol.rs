//! The services, and the phone's files.

use std::fs;

use crate::Bench;

#[test]
#[ignore = "needs adb and mksh"]
fn each_form_of_shell_treats_output_its_own_way() {
    let bench = Bench::new(34);
    let line = "echo hi; echo err >&2; exit 7";
    assert_eq!(bench.shell(line), ("hi\n".into(), "err\n".into(), 7));
    assert_eq!(bench.adb(&["shell", "-tt", line], "").0, "hi\r\nerr\r\n");
    assert_eq!(bench.adb(&["exec-out", line], ""), ("hi\nerr\n".into(), String::new(), 0));
    assert_eq!(bench.shell("kill -9 $$").2, 137);
    assert_eq!(bench.shell("python3").2, 127);
    assert_eq!(bench.out("seq 300000").lines().count(), 300_000);
    assert!(bench.phone.requests().iter().any(|request| request == &format!("exec:{line}")));
}

#[test]
#[ignore = "needs adb and mksh"]
fn the_phone_has_its_own_files_also_for_scripts_on_stdin() {
    let bench = Bench::new(34);
    let script = "cd /data/local/tmp && echo $$ >pid && kill -0 $(cat pid) && pwd\n";
    assert_eq!(bench.adb(&["shell", "sh"], script).0, "/data/local/tmp\n");
    assert!(bench.phone.file("/data/local/tmp/pid").is_file());
    assert_eq!(bench.adb(&["shell", "read -N 8 text; echo $text"], "/sdcard!").0, "/sdcard!\n");
}

#[test]
#[ignore = "needs adb and mksh"]
fn a_file_comes_back_as_it_was_pushed() {
    let (bench, dir) = (Bench::new(34), tempfile::tempdir().unwrap());
    let [sent, back] = ["sent", "back"].map(|name| dir.path().join(name).display().to_string());
    let content = b"/sdcard\0\xff".repeat(400_000);
    fs::write(&sent, &content).unwrap();
    assert_eq!(bench.adb(&["push", &sent, "/sdcard/new/file"], "").2, 0);
    assert_eq!(bench.adb(&["pull", "/sdcard/new/file", &back], "").2, 0);
    assert!(fs::read(&back).unwrap() == content);
    assert_eq!(bench.adb(&["pull", "/sdcard/missing", &back], "").2, 1);
    assert_eq!(bench.adb(&["push", &sent, "/system/bin/sh"], "").2, 1);
}
