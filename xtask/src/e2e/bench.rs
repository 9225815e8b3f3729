//! What a case works with.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tapline_device::{Scene, Selector};
use tapline_sim::{Effect, Event, Intent, Quirks, State};

use crate::binary::{Binary, target_dir};
use crate::suite::{eventually, same};
use crate::user::{User, step, succeeds};
use tapline_rig::{Framework, Phone, Rig, Setup};

pub(super) const BILLS: &str = "org.example.bills";
pub(super) const LAB: &str = "org.example.lab";
pub(super) const JAR: &str = "u2.jar";

pub(super) type Check = fn(&Bench<'_>) -> Result<()>;

/// What all the cases share: the binary, and the real u2 server's jar.
pub(super) struct Kit {
    binary: Binary,
    jar: PathBuf,
}

impl Kit {
    pub(super) fn without_u2() -> Result<Self> {
        Ok(Self { binary: Binary::find()?, jar: jars_home().join(JAR) })
    }

    pub(super) fn gather() -> Result<Self> {
        let Self { binary, jar } = Self::without_u2()?;
        if !jar.is_file() {
            // Not in a cleared environment, since pip needs the developer's settings.
            let mut install = Command::new(binary.path());
            install.args(["driver", "install"]).env("TAPLINE_HOME", jars_home());
            succeeds(&mut install).context("cannot install the u2 driver")?;
        }
        Ok(Self { binary, jar })
    }

    pub(super) fn user(
        &self,
        env: Vec<(&'static str, String)>,
        serial: &str,
        driver: &str,
    ) -> Result<User<'_>> {
        let user = User::new(&self.binary)?.with_env(env).with_phone(serial, driver);
        if driver == "u2" {
            fs::copy(&self.jar, user.home().join(JAR))?;
        }
        Ok(user)
    }
}

fn jars_home() -> PathBuf {
    target_dir().join("e2e-home")
}

/// A new user, and a new phone behind an adb server of its own.
pub(super) struct Bench<'a> {
    pub(super) user: User<'a>,
    pub(super) phone: Arc<Phone>,
    pub(super) rig: Rig,
    pub(super) driver: &'static str,
}

impl<'a> Bench<'a> {
    pub(super) fn new(kit: &'a Kit, api: u32, driver: &'static str) -> Result<Self> {
        Self::with_setup(kit, Setup { api, ..Setup::default() }, driver)
    }

    pub(super) fn with_setup(kit: &'a Kit, setup: Setup, driver: &'static str) -> Result<Self> {
        let rig = Rig::start()?;
        let phone = rig.add_sim(setup)?;
        Ok(Self { user: kit.user(rig.env(), phone.serial(), driver)?, phone, rig, driver })
    }

    pub(super) fn on_framework(
        kit: &'a Kit,
        framework: &Arc<Framework>,
        driver: &'static str,
    ) -> Result<Self> {
        let rig = Rig::start()?;
        let phone = rig.add_framework(framework, Setup::default())?;
        Ok(Self { user: kit.user(rig.env(), phone.serial(), driver)?, phone, rig, driver })
    }

    /// Opens a link by hand, without Tapline.
    pub(super) fn follow(&self, link: &str) -> Result<()> {
        Ok(self.phone.handset().send(&Event::Start(Intent::View(link.to_owned(), None)))?)
    }

    pub(super) fn await_no_helper(&self) -> Result<()> {
        eventually("the helper has ended", || Ok(!self.phone.runs_helper()))
    }

    /// Opens an app by hand, without Tapline.
    pub(super) fn launch(&self, package: &str) -> Result<()> {
        Ok(self.phone.handset().send(&Event::Start(Intent::Launch(package.to_owned())))?)
    }

    /// Touches a label by hand.
    pub(super) fn touch(&self, text: &str) -> Result<()> {
        let middle = Selector::text(text).resolve(&self.screen()?)?.element.bounds.center();
        Ok(self.phone.handset().send(&Event::Tap(middle))?)
    }

    /// Opens a page of Lab by hand.
    pub(super) fn open(&self, page: &str) -> Result<()> {
        self.launch(LAB)?;
        self.touch(page)
    }

    pub(super) fn quirk(&self, change: impl FnOnce(&mut Quirks)) -> Result<()> {
        Ok(self.phone.sim()?.set_quirks(change)?)
    }

    /// Runs one tool to its end, and returns its value.
    pub(super) fn call(&self, tool: &str, args: Value) -> Result<Value> {
        self.user.completes([step(tool, args)])?.pop().context("the step has no result")
    }

    pub(super) fn state(&self) -> Result<State> {
        self.phone.state()
    }

    pub(super) fn screen(&self) -> Result<Scene> {
        Ok(self.phone.handset().peek()?)
    }

    /// The text of the element with this view id, as the phone itself has it.
    pub(super) fn text_of(&self, id: &str) -> Result<String> {
        let screen = self.screen()?;
        let element = screen.elements().find(|it| it.view_id.ends_with(&format!("/{id}")));
        Ok(element.with_context(|| format!("#{id} is not on the screen"))?.text.clone())
    }

    /// How many commands that start with `start` the phone has run.
    pub(super) fn count(&self, start: &str) -> usize {
        self.phone.commands().iter().filter(|line| line.starts_with(start)).count()
    }

    /// Checks that just these controls of Lab were used, and that no touch went astray.
    pub(super) fn reported(&self, messages: &[&str]) -> Result<()> {
        let expected = messages.iter().map(|message| Effect::Reported((*message).to_owned()));
        same(self.state()?.effects, expected.collect::<Vec<_>>())?;
        same(self.state()?.counts.strays, 0)
    }
}

pub(super) fn tap(text: &str) -> Value {
    step("tap", json!({ "text": text }))
}

/// A tap that need not change the screen.
pub(super) fn tap_unseen(text: &str) -> Value {
    let mut tap = tap(text);
    tap["expect_change"] = false.into();
    tap
}

pub(super) fn type_into(id: &str, text: &str) -> Value {
    step("type_text", json!({ "target_view_id": id, "text": text }))
}
