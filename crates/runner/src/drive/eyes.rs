//! Looking at the screen, as seldom as is safe.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tapline_device::{App, Fingerprint, Scene};
use tapline_tools::View;
use tokio::time::{Instant, sleep, sleep_until};

use super::{Break, Drive, Failure, Halt};
use crate::config::later;

/// Two looks closer than a frame or two would take a moving screen for a still one.
const FRAME: Duration = Duration::from_millis(30);
/// What still moves after this long, such as a spinner, is marked, and the rest is used.
const TIME_TO_SETTLE: Duration = Duration::from_secs(1);
const LEAST_LOOKS_TO_SETTLE: u32 = 3;

/// A scene, or why the screen cannot be read.
pub(super) type Look = Result<Arc<Scene>, String>;

#[derive(Default)]
pub(super) struct Eyes {
    /// The latest look, which is the next one too while `is_fresh`.
    latest: Option<Arc<Scene>>,
    is_fresh: bool,
    has_acted_since: bool,
    /// Where the labels are that were seen to change with no action, and on a screen of how many
    /// nodes. Their changes are no action's effect.
    restless: (usize, BTreeSet<usize>),
}

impl Eyes {
    pub(super) fn forget(&mut self) {
        self.is_fresh = false;
    }

    pub(super) fn note_action(&mut self) {
        (self.is_fresh, self.has_acted_since) = (false, true);
    }

    /// The latest look, unless an action has come since.
    pub(super) fn latest(&self) -> Option<Arc<Scene>> {
        self.latest.clone().filter(|_| !self.has_acted_since)
    }
}

impl Drive<'_> {
    /// The screen, once the workflow's interrupts have dealt with whatever is over it.
    pub(super) async fn look(&mut self) -> Result<Look, Break> {
        loop {
            let look = self.glance().await?;
            match &look {
                Ok(scene) if self.fire_interrupt(scene).await? => {}
                _ => return Ok(look),
            }
        }
    }

    /// The screen as it is.
    pub(super) async fn glance(&mut self) -> Result<Look, Halt> {
        if let Some(scene) = self.eyes.latest.clone().filter(|_| self.eyes.is_fresh) {
            return Ok(Ok(scene));
        }
        let look = self.settled_scene().await?.map(Arc::new);
        self.eyes.latest = look.clone().ok();
        (self.eyes.is_fresh, self.eyes.has_acted_since) = (true, false);
        if let Ok(scene) = &look {
            self.note_echoes(scene);
        }
        Ok(look)
    }

    /// A driver that does not wait for the screen to come to rest is asked until two looks agree.
    async fn settled_scene(&mut self) -> Result<Result<Scene, String>, Halt> {
        let (device, began) = (self.device, Instant::now());
        let mut earlier: Option<Scene> = None;
        let mut looks = 0;
        loop {
            let asked = Instant::now();
            let mut scene = match self.ask_phone(|| device.look()).await? {
                Ok(scene) if scene.is_settled() => return Ok(Ok(scene)),
                Ok(scene) => scene,
                Err(error) => return Ok(Err(error.to_string())),
            };
            looks += 1;
            if let Some(earlier) = &earlier {
                let is_late = looks >= LEAST_LOOKS_TO_SETTLE && began.elapsed() >= TIME_TO_SETTLE;
                if scene.compare_with(earlier) || is_late {
                    self.note_restless(&scene, earlier);
                    return Ok(Ok(scene));
                }
            }
            earlier = Some(scene);
            sleep_until(asked + FRAME).await;
        }
    }

    /// Only what changes while the run has been idle for two whole looks is taken to tick: a
    /// change just after an action may be that action's effect.
    fn note_restless(&mut self, scene: &Scene, earlier: &Scene) {
        let is_before_action = self.journal.state.visit.intents().next().is_none();
        if is_before_action {
            let (nodes, positions) = &mut self.eyes.restless;
            if std::mem::replace(nodes, scene.elements().len()) != *nodes {
                positions.clear();
            }
            positions.extend(scene.restless_since(earlier));
        }
    }

    fn note_echoes(&mut self, scene: &Scene) {
        let secrets = &self.privacy.secrets;
        if let Cow::Owned(masked) = secrets.mask_scene(scene) {
            let shown = secrets.names().filter(|name| masked.contains_text(&format!("{{{name}}}")));
            self.journal.state.echoed.extend(shown.map(str::to_owned));
        }
    }

    fn fingerprint(&self, scene: &Scene) -> Fingerprint {
        let (nodes, positions) = &self.eyes.restless;
        let none = BTreeSet::new();
        self.privacy.secrets.mask_scene(scene).fingerprint(if *nodes == scene.elements().len() {
            positions
        } else {
            &none
        })
    }

    pub(super) async fn pause(&mut self, duration: Duration) {
        self.eyes.forget();
        sleep(duration).await;
    }

    pub(super) async fn pause_until(&mut self, time: Timestamp) {
        self.eyes.forget();
        self.journal.clock.sleep_until(time).await;
    }

    /// Waits for the next look, or gives up with `failure`. The deadline is journaled, and only a
    /// look begun after it is the last, however slow the phone or long the restart.
    pub(super) async fn bide(
        &mut self,
        failure: Failure,
        sight: &Sight,
        timeout: Duration,
    ) -> Result<(), Break> {
        let flight = self.journal.state.visit.flight();
        let is_new = flight.deadline.is_none();
        let deadline = *flight.deadline.get_or_insert(later(sight.asked, timeout));
        if sight.asked >= deadline {
            flight.deadline = None;
            return Err(Break::Fail(failure));
        } else if is_new {
            self.commit().await?;
        }
        self.pause_until(later(sight.asked, self.runner.config.look_interval).min(deadline)).await;
        Ok(())
    }
}

/// What one wait for the screen has before it.
pub(super) struct Sight {
    pub(super) wants_screen: bool,
    look: Option<Look>,
    fingerprint: Option<Fingerprint>,
    apps: Option<Arc<[App]>>,
    began: Timestamp,
    /// When the present look was asked for.
    asked: Timestamp,
    waited: Duration,
    disturbances: u64,
}

impl Sight {
    pub(super) fn new(drive: &Drive<'_>) -> Self {
        let (now, disturbances) = (drive.journal.clock.now(), drive.disturbances);
        let (wants_screen, look, fingerprint, apps, waited) = Default::default();
        Self { wants_screen, look, fingerprint, apps, began: now, asked: now, waited, disturbances }
    }

    /// Looks if that is wanted. Tells whether something has disturbed the screen since the last
    /// time, in which case the wait starts over.
    pub(super) async fn renew(&mut self, drive: &mut Drive<'_>) -> Result<bool, Break> {
        let clock = drive.journal.clock;
        self.asked = clock.now();
        self.look = if self.wants_screen { Some(drive.look().await?) } else { None };
        self.fingerprint = self.scene().map(|scene| drive.fingerprint(scene));
        self.apps.clone_from(&drive.apps);
        let is_disturbed = self.is_disturbed(drive);
        if is_disturbed {
            (self.began, self.asked, self.disturbances) =
                (clock.now(), clock.now(), drive.disturbances);
            drive.journal.state.visit.flight().deadline = None;
        }
        self.waited = clock.since(self.began);
        Ok(is_disturbed)
    }

    pub(super) fn is_disturbed(&self, drive: &Drive<'_>) -> bool {
        self.disturbances != drive.disturbances
    }

    pub(super) fn scene(&self) -> Option<&Scene> {
        self.look.as_ref()?.as_deref().ok()
    }

    /// Why the screen could not be read, if it was asked for in vain.
    pub(super) fn trouble(&self) -> Option<&str> {
        self.look.as_ref()?.as_ref().err().map(String::as_str)
    }

    pub(super) fn view(&self) -> View<'_> {
        let view = View::new().waited(self.waited);
        let view = self
            .scene()
            .zip(self.fingerprint)
            .map_or(view, |(scene, digest)| view.scene(scene).fingerprint(digest));
        self.apps.as_ref().map_or(view, |apps| view.apps(apps))
    }
}
