//! Opening phones by name.

mod several;

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tapline_android_adb::{AdbPhone, Attached, Driver, Finding, Server};
use tapline_device::Device;
use tapline_model::{Plan, Run};
use tapline_runner::RunError;
use tapline_sim::{RecordedPhone, SimDriver, SimPhone};

pub(crate) use self::several::{Names, Opened};
use crate::driver::jar_path;
use crate::files::{file_stem, slug};
use crate::options::Pinned;
use crate::{Host, HostError, read_file, write_new_file};

const U2_EXPOSURE: &str = "the u2 driver's server takes commands from anything on the phone's network \
                           until this process ends";

impl Host {
    /// Opens the phone called `name`: an adb serial, `sim`, `sim:NAME` or `recorded:DIR`. With no
    /// name it is `ANDROID_SERIAL`, else the only phone that adb knows, and never `sim`.
    pub async fn phone(&self, name: Option<&str>) -> Result<Arc<dyn Device>, HostError> {
        let serial = chosen(name);
        if let Some(name) = &serial
            && let Some(phone) = self.simulated(name, self.options.driver)?
        {
            return Ok(phone);
        }
        let options = self.adb_options(self.options.driver);
        Ok(self.with_remarks(Server::from_env()?.phone(serial.as_deref(), options).await?))
    }

    /// The phone that `run` is on, with the driver that it began with. It need not be there now:
    /// a run waits for it, and finds it under any serial.
    pub(crate) fn phone_of(&self, run: &Run, plan: &Plan) -> Result<Arc<dyn Device>, HostError> {
        self.phone_of_at(run, plan, &run.device)
    }

    /// The same, under a `name` that a person gave. A `HOST:PORT` is connected if need be.
    pub(crate) async fn phone_of_named(
        &self,
        run: &Run,
        plan: &Plan,
        name: Option<&str>,
    ) -> Result<Arc<dyn Device>, HostError> {
        let Some(name) = name.filter(|name| *name != run.device) else {
            return self.phone_of(run, plan);
        };
        let named = self.phone(Some(name)).await?;
        if named.id() == run.device {
            return self.phone_of(run, plan);
        }
        match (&run.phone, named.identity().await?) {
            (Some(own), Some(found)) if *own == found => self.phone_of_at(run, plan, name),
            (Some(own), Some(found)) => {
                let why = format!("{name} is another phone: it is {found}, and not {own}");
                Err(RunError::OtherPhone(why).into())
            }
            _ => Err(RunError::WrongDevice(run.device.clone()).into()),
        }
    }

    fn phone_of_at(
        &self,
        run: &Run,
        plan: &Plan,
        name: &str,
    ) -> Result<Arc<dyn Device>, HostError> {
        let pinned = Pinned::of(plan)?.driver.and_then(|name| name.parse().ok());
        let driver = self.options.driver.or(pinned);
        if let Some(phone) = self.simulated(name, driver)? {
            return Ok(phone);
        }
        // A run from before there was a choice of `auto` names no driver, and has the stock one.
        let driver = driver.unwrap_or(Driver::Stock);
        let options = self.adb_options(Some(driver));
        let mut phone = Server::from_env()?.phone_unchecked(name, options);
        if let Some(identity) = &run.phone {
            phone = phone.known_as(identity);
        }
        Ok(self.with_remarks(phone))
    }

    /// Whether a run of `plan` resumes with another driver than a new run would get.
    pub(crate) fn keeps_another_driver(&self, plan: &Plan) -> Result<bool, HostError> {
        let pinned = Pinned::of(plan)?.driver;
        Ok(self.options.driver.is_none() && pinned != Some(Driver::Auto.to_string()))
    }

    fn with_remarks(&self, phone: AdbPhone) -> Arc<dyn Device> {
        let Some(remarks) = self.options.remarks.clone() else { return Arc::new(phone) };
        let serial = phone.id().to_owned();
        let phone = phone.on_warning({
            let (remarks, serial) = (remarks.clone(), serial.clone());
            move |warning| remarks(&format!("{serial}: {warning}"))
        });
        Arc::new(phone.on_fallback(move |why| {
            remarks(&format!("{serial} gets the stock driver, because {why}"));
        }))
    }

    /// The phones that adb knows, usable or not.
    pub async fn attached_phones(&self) -> Result<Vec<Attached>, HostError> {
        Ok(Server::from_env()?.devices().await?)
    }

    /// Checks adb, the phone called `serial` or else every phone, and the driver.
    pub async fn checkup(&self, serial: Option<&str>) -> Result<Vec<Finding>, HostError> {
        let serial = chosen(serial);
        if let Some(name) = serial.as_deref().filter(|name| is_simulated(name)) {
            return Err(HostError::Usage(format!(
                "`{name}` is simulated, so it needs no adb and there is nothing to check; name a \
                 real phone, or none"
            )));
        }
        Ok(Server::from_env()?
            .checkup(serial.as_deref(), self.adb_options(self.options.driver))
            .await)
    }

    /// The file in which the simulated phone `name`, such as `sim` or `sim:a`, keeps its state.
    #[doc(hidden)]
    pub fn sim_state_path(&self, name: &str) -> PathBuf {
        let mut folder = self.store_path().as_os_str().to_owned();
        folder.push("-phones");
        // Long names differ at their ends.
        let tail = name.char_indices().rev().nth(79).map_or(name, |(start, _)| &name[start..]);
        PathBuf::from(folder).join(format!("{}.json", slug(tail)))
    }

    /// The state file of the recorded phone `id`. Release 0.1.0 kept the state under a name that
    /// several phones could share, so each of them starts from a copy of that.
    fn recorded_state_path(&self, id: &str) -> Result<PathBuf, HostError> {
        let shared = self.sim_state_path(id);
        let own = shared.with_file_name(format!("{}.json", file_stem(id)));
        if shared.exists() && !own.exists() {
            let copied = write_new_file(&own, &read_file(&shared)?);
            // Another process may have been first.
            if !own.exists() {
                copied?;
            }
        }
        Ok(own)
    }

    fn simulated(
        &self,
        name: &str,
        driver: Option<Driver>,
    ) -> Result<Option<Arc<dyn Device>>, HostError> {
        if name == "recorded:" {
            return Err(HostError::Usage("name a folder of dumps after `recorded:`".to_owned()));
        } else if let Some(folder) = name.strip_prefix("recorded:") {
            // Absolute, so that the run can be resumed from any folder.
            let folder = std::path::absolute(folder).map_err(HostError::file(Path::new(folder)))?;
            let id = format!("recorded:{}", folder.components().collect::<PathBuf>().display());
            let state = self.recorded_state_path(&id)?;
            return Ok(Some(Arc::new(RecordedPhone::open(id, folder)?.with_state_file(state)?)));
        }
        let is_plain = |own: &str| (1..=40).contains(&own.len()) && slug(own) == own;
        match name.strip_prefix("sim:") {
            Some(own) if !is_plain(own) => Err(HostError::Usage(format!(
                "`{name}`: name a simulated phone with up to 40 letters, digits, `-` or `_`"
            ))),
            None if name != "sim" => Ok(None),
            _ => {
                let phone = SimPhone::open(name, self.sim_state_path(name))?;
                Ok(Some(Arc::new(phone.imitating(imitated(driver)))))
            }
        }
    }

    fn adb_options(&self, driver: Option<Driver>) -> tapline_android_adb::Options {
        if driver == Some(Driver::U2) {
            self.remark(U2_EXPOSURE);
        }
        let mut options =
            tapline_android_adb::Options::default().driver(driver.unwrap_or(Driver::Auto));
        if let Some(jar) = jar_path() {
            options = options.u2_jar(jar);
        }
        match self.options.answer_timeout {
            Some(timeout) => options.answer_timeout(timeout),
            None => options,
        }
    }
}

fn imitated(driver: Option<Driver>) -> SimDriver {
    match driver {
        Some(Driver::Stock) => SimDriver::Stock,
        Some(Driver::U2) => SimDriver::U2,
        _ => SimDriver::Helper,
    }
}

/// Whether the phone called `name` needs no adb.
pub fn is_simulated(name: &str) -> bool {
    name == "sim" || name.starts_with("sim:") || name.starts_with("recorded:")
}

pub(crate) fn chosen(name: Option<&str>) -> Option<String> {
    name.map(str::to_owned)
        .or_else(|| env::var("ANDROID_SERIAL").ok().filter(|serial| !serial.is_empty()))
}
