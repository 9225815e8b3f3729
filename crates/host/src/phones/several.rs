//! Opening the phones of a batch or a suite.

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::join_all;
use tapline_android_adb::AdbError;
use tapline_device::{Device, DeviceError};
use tapline_model::Run;

use crate::{ErrorKind, Host, HostError};

/// A phone's name, and the phone unless it cannot be used.
pub(crate) type Opened = (String, Result<Arc<dyn Device>, HostError>);

/// The name under which each phone was opened, by its identity.
#[derive(Default)]
pub(crate) struct Names(HashMap<String, String>);

impl Names {
    /// What `run`'s phone is called now. A wireless one may have come back on another port.
    pub(crate) fn of<'a>(&'a self, run: &'a Run) -> &'a str {
        run.phone.as_ref().and_then(|identity| self.0.get(identity)).unwrap_or(&run.device)
    }
}

impl Host {
    /// Opens each of the phones that are `given` once, or the default one if none is.
    pub(crate) async fn open_phones(
        &self,
        given: &[String],
    ) -> Result<(Vec<Opened>, Names), HostError> {
        let mut names = Vec::new();
        for name in given {
            if name != "all" {
                names.push(Some(name.clone()));
                continue;
            }
            let attached = self.attached_phones().await?;
            if attached.is_empty() {
                return Err(AdbError::NoPhone.into());
            }
            names.extend(attached.into_iter().map(|phone| Some(phone.serial)));
        }
        if names.is_empty() {
            names.push(None);
        }

        let found = join_all(names.iter().map(|name| self.answering(name.as_deref()))).await;
        let mut opened: Vec<Opened> = Vec::new();
        let mut by_identity = Names::default();
        for (name, phone) in names.into_iter().zip(found) {
            let (name, phone) = match (name, phone) {
                (_, Ok(phone)) => (phone.id().to_owned(), Ok(phone)),
                (_, Err(error)) if error.kind() == ErrorKind::Usage => return Err(error),
                (name, Err(error)) => (name.unwrap_or_default(), Err(error)),
            };
            // One phone may be attached twice, as by cable and by Wi-Fi.
            if let Ok(phone) = &phone
                && let Ok(Some(identity)) = phone.identity().await
                && *by_identity.0.entry(identity).or_insert_with(|| name.clone()) != name
            {
                self.remark(&format!("{name} is a phone that was given already, and counts once"));
                continue;
            }
            if opened.iter().all(|(known, _)| *known != name) {
                opened.push((name, phone));
            }
        }
        Ok((opened, by_identity))
    }

    /// Opens a phone unless it is away, so that no row is bound to one that cannot run it.
    pub(crate) async fn answering(&self, name: Option<&str>) -> Result<Arc<dyn Device>, HostError> {
        let phone = self.phone(name).await?;
        match phone.obstacle().await {
            Err(lost @ DeviceError::Lost(_)) => Err(lost.into()),
            _ => Ok(phone),
        }
    }
}
