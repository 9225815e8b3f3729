//! The rig, driven by the real `adb` program. These tests need adb and mksh:
//! `cargo test -p tapline-xtask -- --ignored`.
#![cfg(test)]
#![cfg(unix)]

mod android;
mod faults;
mod protocol;

use std::io::Write;
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tapline_sim::State;
use tapline_xtask::rig::{Phone, Rig, Setup};

const TAP_BILLS: &str = "input tap 400 2000";

struct Bench {
    rig: Rig,
    phone: Arc<Phone>,
}

impl Bench {
    fn new(api: u32) -> Self {
        let rig = Rig::start_with(env!("CARGO_BIN_EXE_tapline-xtask")).unwrap();
        Self { phone: rig.add_sim(Setup { api, ..Setup::default() }).unwrap(), rig }
    }

    fn spawn(&self, args: &[&str], input: &str) -> Child {
        let mut adb = self.rig.adb(&self.phone);
        adb.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = adb.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child
    }

    /// Stdout, stderr and the exit status.
    fn adb(&self, args: &[&str], input: &str) -> (String, String, i32) {
        let output = self.spawn(args, input).wait_with_output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        (text(&output.stdout), text(&output.stderr), output.status.code().unwrap())
    }

    fn shell(&self, line: &str) -> (String, String, i32) {
        self.adb(&["shell", line], "")
    }

    fn out(&self, line: &str) -> String {
        self.shell(line).0
    }

    fn state(&self) -> State {
        self.phone.sim().unwrap().state()
    }
}

#[track_caller]
fn eventually(is_so: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_so() {
        assert!(Instant::now() < deadline, "it never came true");
        std::thread::sleep(Duration::from_millis(10));
    }
}
