//! One phone on the rig, and what can be learnt from it.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use anyhow::{Result, bail};
use tapline_sim::{Handset, SimPhone, State};

use super::android::System;
use super::faults::{Faults, Link};
use super::files::Files;
use super::{Framework, lock};

/// What kind of phone to be.
#[derive(Debug, Clone, Copy)]
pub struct Setup {
    /// Its API level, from 24 to 36.
    pub api: u32,
    /// How long `uiautomator dump` takes: about two seconds on a real phone.
    pub dump_delay: Duration,
    /// How long the u2 server takes for a dump.
    pub u2_dump_delay: Duration,
    /// How long the helper takes for a look, at least.
    pub helper_look_delay: Duration,
    /// How long an action takes. It happens halfway through.
    pub action_delay: Duration,
    /// The user in front. The simulated apps are this user's; user 0 has copies of them.
    pub user: u32,
    /// How it is connected at first.
    pub link: Link,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            api: 34,
            dump_delay: Duration::ZERO,
            u2_dump_delay: Duration::ZERO,
            helper_look_delay: Duration::ZERO,
            action_delay: Duration::ZERO,
            user: 0,
            link: Link::Online,
        }
    }
}

/// What is behind a phone's screen.
pub(crate) enum Kind {
    Simulated(SimPhone),
    Recorded,
    Framework(Arc<Framework>),
}

/// A phone on the rig.
pub struct Phone {
    serial: String,
    kind: Kind,
    pub(crate) handset: Box<dyn Handset>,
    pub(crate) setup: Setup,
    pub(crate) files: Files,
    pub(crate) faults: Faults,
    system: Mutex<System>,
    record: Mutex<Record>,
    /// The phone that answers at this one's address in its place.
    pub(crate) usurper: Mutex<Option<Arc<Phone>>>,
}

#[derive(Default)]
pub(crate) struct Record {
    pub(crate) requests: Vec<String>,
    pub(crate) commands: Vec<String>,
    pub(crate) dumps: usize,
    /// The pid of each helper that has started.
    pub(crate) helpers: Vec<u32>,
    pub(crate) helper_requests: Vec<String>,
    pub(crate) open_shells: usize,
}

impl Phone {
    pub(crate) fn new(
        serial: String,
        handset: Box<dyn Handset>,
        kind: Kind,
        files: Files,
        setup: Setup,
    ) -> Self {
        let (system, record) = Default::default();
        Self {
            serial,
            kind,
            handset,
            setup,
            files,
            faults: Faults::new(setup.link),
            system,
            record,
            usurper: Mutex::default(),
        }
    }

    /// Its adb serial, such as `127.0.0.1:40123`.
    pub fn serial(&self) -> &str {
        &self.serial
    }

    /// Its API level.
    pub fn api(&self) -> u32 {
        self.setup.api
    }

    /// The simulated phone behind it, for its state and quirks. For `unplugged`, latency, receipts
    /// and reboots, use the rig's own faults.
    pub fn sim(&self) -> Result<&SimPhone> {
        match &self.kind {
            Kind::Simulated(sim) => Ok(sim),
            Kind::Recorded | Kind::Framework(_) => bail!("this phone has no simulated apps"),
        }
    }

    /// The JVM behind it, for the faults that only a framework phone has.
    pub fn framework(&self) -> Result<&Framework> {
        match &self.kind {
            Kind::Framework(framework) => Ok(framework),
            Kind::Simulated(_) | Kind::Recorded => bail!("this is not a framework phone"),
        }
    }

    /// What has been done to its apps. A framework phone fills in the effects, what follows from
    /// them, the stray touches and the screen's name.
    pub fn state(&self) -> Result<State> {
        match &self.kind {
            Kind::Framework(framework) => framework.state(),
            Kind::Simulated(_) | Kind::Recorded => Ok(self.sim()?.state()),
        }
    }

    /// The screens behind it, simulated or recorded.
    pub fn handset(&self) -> &dyn Handset {
        &*self.handset
    }

    /// Every service request so far, such as `shell,v2,raw:input tap 1 2`: what adbd would log.
    pub fn requests(&self) -> Vec<String> {
        self.record().requests.clone()
    }

    /// Every Android command that has started, with its arguments, and every u2 call, after `u2`.
    pub fn commands(&self) -> Vec<String> {
        self.record().commands.clone()
    }

    /// How many dumps have been asked of it, by any driver.
    pub fn dumps(&self) -> usize {
        self.record().dumps
    }

    /// Every line that the helper has been sent, except the empty ones that keep it alive.
    pub fn helper_requests(&self) -> Vec<String> {
        self.record().helper_requests.clone()
    }

    /// How many of those hold `text`.
    pub fn helper_requests_with(&self, text: &str) -> usize {
        self.record().helper_requests.iter().filter(|line| line.contains(text)).count()
    }

    /// How many shell requests are held in a trap, or have a process that is still running.
    pub fn open_shells(&self) -> usize {
        self.record().open_shells
    }

    /// Whether the u2 server is running on it.
    pub fn runs_u2(&self) -> bool {
        self.system().u2_port().is_some()
    }

    /// Where one of its files, such as `/data/local/tmp`, is on the host.
    pub fn file(&self, path: &str) -> PathBuf {
        self.files.root().join(path.trim_start_matches('/'))
    }

    pub(crate) fn system(&self) -> MutexGuard<'_, System> {
        lock(&self.system)
    }

    pub(crate) fn record(&self) -> MutexGuard<'_, Record> {
        lock(&self.record)
    }
}
