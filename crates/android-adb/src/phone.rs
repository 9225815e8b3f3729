//! A phone behind an adb server, as a [`Device`].

use std::collections::BTreeMap;
use std::path::Path;

use async_trait::async_trait;
use tapline_device::{
    Action, App, Delivery, Device, DeviceError, Obstacle, Receipts, Scene, Ticket,
};
use tokio::fs::File;
use tokio::sync::Mutex;

use crate::command::{self, Command, HOME, LAUNCHER, NEWEST_API, OLDEST_API, QUERY_ACTIVITIES};
use crate::link::Link;
use crate::output::{self, divided, excerpt, sections};
use crate::u2::U2;
use crate::{Driver, Options, Server, look, receipt, scratch};

const PNG_START: &[u8] = b"\x89PNG\r\n\x1a\n";

/// A phone behind an adb server, from [`Server::phone`].
///
/// Each call makes its own connection. A u2 server that it starts ends when it is dropped.
#[derive(Debug)]
pub struct AdbPhone {
    pub(crate) link: Link,
    u2: Option<U2>,
    facts: Mutex<Option<Facts>>,
}

/// What is asked once, and again only after the phone has been away.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Facts {
    pub(crate) api: u32,
    pub(crate) natural_size: Option<(i32, i32)>,
}

impl AdbPhone {
    pub(crate) fn new(server: Server, serial: &str, options: Options) -> Self {
        let Options { driver, u2_jar, answer_timeout } = options;
        Self {
            link: Link { server, serial: serial.to_owned(), answer_timeout },
            u2: (driver == Driver::U2).then(|| U2::new(u2_jar)),
            facts: Mutex::default(),
        }
    }

    pub(crate) async fn facts(&self) -> Result<Facts, DeviceError> {
        let mut known = self.facts.lock().await;
        if let Some(facts) = *known {
            return Ok(facts);
        }
        let finished =
            self.link.run(&divided(&["getprop ro.build.version.sdk", "wm size"])).await?;
        let answer = finished.stdout();
        let [api, size] = sections(&answer);
        match api.trim().parse() {
            Ok(api @ OLDEST_API..) => {
                Ok(*known.insert(Facts { api, natural_size: output::display_size(size) }))
            }
            Ok(api) => Err(DeviceError::Unsupported(format!(
                "the phone has API level {api}; use one with Android 7 (API {OLDEST_API}) or later"
            ))),
            Err(_) => Err(DeviceError::Failed(format!(
                "the phone does not tell its API level ({}); check that it runs Android",
                excerpt(api)
            ))),
        }
    }

    /// The text in `action` that has no keys, and the server that can set it all the same.
    fn text_for_u2<'a>(&self, action: &'a Action) -> Option<(&U2, &'a str)> {
        match action {
            Action::ReplaceText { text, .. } if !command::has_keys_for(text) => {
                Some((self.u2.as_ref()?, text))
            }
            _ => None,
        }
    }

    /// Copies an APK to the phone. Not to the folder of receipts: a push that came late would
    /// make that folder anew.
    async fn stage(&self, apk: &Path) -> Result<String, DeviceError> {
        let file = File::open(apk).await.map_err(|error| {
            DeviceError::Failed(format!("{} cannot be read: {error}", apk.display()))
        })?;
        let staged = scratch::temporary_file("apk");
        self.link.push(file, &staged).await?;
        Ok(staged)
    }
}

#[async_trait]
impl Device for AdbPhone {
    fn id(&self) -> &str {
        &self.link.serial
    }

    fn shared_identity(&self) -> Option<String> {
        Some(format!("{}@{}", self.link.serial, self.link.server.identity()))
    }

    async fn look(&self) -> Result<Scene, DeviceError> {
        look::look(&self.link, self.u2.as_ref(), self.facts().await?).await
    }

    fn supports(&self, action: &Action, secret: bool) -> Result<(), DeviceError> {
        match action {
            Action::ReplaceText { text, .. } if secret && !command::has_keys_for(text) => {
                Err(DeviceError::Unsupported(
                    "a secret must be ASCII: only --driver u2 types other text, and its server \
                     logs what it is sent"
                        .to_owned(),
                ))
            }
            Action::InstallApp(_) => Ok(()),
            _ if self.text_for_u2(action).is_some() => Ok(()),
            _ => {
                let known = self.facts.try_lock().ok().and_then(|facts| *facts);
                Command::new(action, known.map_or(NEWEST_API, |facts| facts.api)).map(drop)
            }
        }
    }

    async fn act(&self, action: &Action, ticket: &Ticket) -> Result<Delivery, DeviceError> {
        self.supports(action, ticket.secret)?;
        if let Some((u2, text)) = self.text_for_u2(action) {
            u2.make_sure(&self.link).await?;
            return receipt::deliver_by(&self.link, u2.set_text(&self.link, text), ticket).await;
        }
        let command = match action {
            Action::InstallApp(apk) => Command::install(&self.stage(apk).await?),
            _ => Command::new(action, self.facts().await?.api)?,
        };
        receipt::deliver(&self.link, &command, ticket).await
    }

    async fn open_receipts(&self, owner: &str) -> Result<Receipts, DeviceError> {
        scratch::open_receipts(&self.link, owner).await
    }

    async fn close_receipts(&self, owner: &str) -> Result<(), DeviceError> {
        scratch::sweep(&self.link, owner).await.map(drop)
    }

    async fn settle(&self, ticket: &Ticket) -> Result<Delivery, DeviceError> {
        receipt::settle(&self.link, ticket).await
    }

    async fn reconnect(&self) -> Result<(), DeviceError> {
        *self.facts.lock().await = None;
        if let Some(u2) = &self.u2 {
            u2.stop().await;
        }
        Ok(self.link.restore().await?)
    }

    async fn apps(&self) -> Result<Vec<App>, DeviceError> {
        let [launcher, home] =
            [LAUNCHER, HOME].map(|intent| format!("{QUERY_ACTIVITIES} {intent}"));
        let finished = self.link.run(&divided(&[&launcher, &home])).await?;
        let [launchable, homes] = sections(&finished.stdout()).map(output::activities);
        if launchable.is_empty() && homes.is_empty() {
            let said = excerpt(&finished.said());
            return Err(DeviceError::Failed(format!("the phone lists no apps: {said}")));
        }
        // Settings stands in for the launcher while the phone starts.
        let homes = homes.into_iter().filter(|home| !home.class.ends_with(".FallbackHome"));
        let apps = launchable.into_iter().map(|activity| App::new(activity.package));
        let apps = apps.chain(homes.map(|home| App::new(home.package).home()));
        let by_package: BTreeMap<_, _> = apps.map(|app| (app.package.clone(), app)).collect();
        Ok(by_package.into_values().collect())
    }

    async fn obstacle(&self) -> Result<Option<Obstacle>, DeviceError> {
        let query = divided(&["dumpsys power | grep mWakefulness=", "dumpsys window policy"]);
        let finished = self.link.run(&query).await?;
        let answer = finished.stdout();
        let [power, policy] = sections(&answer);
        Ok(match (output::is_awake(power), output::is_locked(policy)) {
            (Some(false), _) => Some(Obstacle::ScreenOff),
            (_, Some(true)) => Some(Obstacle::Locked),
            _ => None,
        })
    }

    async fn screenshot(&self) -> Result<Vec<u8>, DeviceError> {
        let finished = self.link.run("screencap -p").await?;
        // A phone with several displays prints a warning first.
        let bytes = finished.stream.stdout();
        match bytes.windows(PNG_START.len()).position(|window| window == PNG_START) {
            Some(start) if finished.status == 0 => Ok(bytes[start..].to_vec()),
            _ => Err(DeviceError::Failed(format!(
                "the phone took no screenshot, which an app can forbid: {}",
                excerpt(&String::from_utf8_lossy(finished.stream.stderr()))
            ))),
        }
    }

    async fn log(&self, package: &str) -> Result<String, DeviceError> {
        let pids = format!("pidof {}", command::name(package)?);
        let finished = self.link.run(&divided(&[&pids, "logcat -d -v threadtime -t 2000"])).await?;
        let answer = finished.stdout();
        let [pids, log] = sections(&answer);
        Ok(output::app_log(log, package, &pids.split_whitespace().collect::<Vec<_>>()))
    }
}
