//! The rig, driven by the real `adb` program. The other cases mean little unless these pass.

/// Lists functions under their own names.
macro_rules! cases {
    ($($check:ident),* $(,)?) => { &[$((stringify!($check), $check)),*] };
}

mod android;
mod faults;
mod protocol;

use std::io::Write;
use std::process::{Child, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result};
use tapline_sim::State;

use crate::user::Outcome;
use tapline_rig::{Phone, Rig, Setup};

const TAP_BILLS: &str = "input tap 400 2000";

type Case = (&'static str, fn() -> Result<()>);

pub(super) fn cases() -> Vec<Case> {
    [android::CASES, faults::CASES, protocol::CASES].concat()
}

struct Bench {
    rig: Rig,
    phone: Arc<Phone>,
}

impl Bench {
    fn new(api: u32) -> Result<Self> {
        let rig = Rig::start()?;
        Ok(Self { phone: rig.add_sim(Setup { api, ..Setup::default() })?, rig })
    }

    fn spawn(&self, args: &[&str], input: &str) -> Result<Child> {
        let mut adb = self.rig.adb(&self.phone);
        adb.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = adb.spawn()?;
        child.stdin.take().context("adb has no stdin")?.write_all(input.as_bytes())?;
        Ok(child)
    }

    /// Stdout, stderr and the exit status.
    fn adb(&self, args: &[&str], input: &str) -> Result<(String, String, i32)> {
        let Outcome { code, stdout, stderr } = self.spawn(args, input)?.wait_with_output()?.into();
        Ok((stdout, stderr, code.context("adb was killed")?))
    }

    fn shell(&self, line: &str) -> Result<(String, String, i32)> {
        self.adb(&["shell", line], "")
    }

    fn out(&self, line: &str) -> Result<String> {
        Ok(self.shell(line)?.0)
    }

    fn state(&self) -> Result<State> {
        self.phone.state()
    }
}
