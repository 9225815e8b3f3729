//! What all requests share.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tapline_host::device::Device;
use tapline_host::model::Run;
use tapline_host::store::RunFilter;
use tapline_host::{Folder, Host, HostError};
use tokio::runtime::Handle;
use tokio::task::spawn_blocking;

use crate::access::Access;
use crate::driving::Driving;
use crate::error::{ApiError, Code};

/// What all requests share. Clones are the same Studio, though a trial's has its own `host`.
#[derive(Clone)]
pub(crate) struct Studio {
    /// Its workflows read and write only in `folder`.
    pub(crate) host: Host,
    pub(crate) folder: Folder,
    pub(crate) default_phone: Option<String>,
    /// The name under which the owner's decisions are recorded.
    pub(crate) owner: String,
    pub(crate) access: Arc<Access>,
    pub(crate) driving: Arc<Driving>,
    /// Whether the runs that it begins are an author's trials.
    pub(crate) is_for_trial: bool,
}

impl Studio {
    pub(crate) fn new(
        host: &Host,
        folder: Folder,
        default_phone: Option<String>,
        owner: String,
        access: Access,
    ) -> Self {
        let host = host.confined_to(folder.clone());
        Self {
            host,
            folder,
            default_phone,
            owner,
            access: access.into(),
            driving: Arc::default(),
            is_for_trial: false,
        }
    }

    /// Does `work` on a thread of its own, since SQLite and files block. The work is finished even
    /// if its client goes away.
    pub(crate) async fn blocking<T: Send + 'static>(
        &self,
        work: impl AsyncFnOnce(Studio) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        let (studio, runtime) = (self.clone(), Handle::current());
        let thread = spawn_blocking(move || runtime.block_on(work(studio)));
        thread.await.map_err(|_| ApiError::new(Code::Unavailable, "the request was cut short"))?
    }

    /// The run with exactly this id, without its results, if Studio's store has it.
    pub(crate) fn find_run(&self, run_id: &str) -> Result<Option<Run>, HostError> {
        Ok(self.host.runs(&RunFilter::default().id(run_id))?.pop())
    }

    /// Opens the phone that a request names, or else the default one.
    pub(crate) async fn phone(&self, name: Option<&str>) -> Result<Arc<dyn Device>, ApiError> {
        Ok(self.host.phone(self.phone_name(name)?.as_deref()).await?)
    }

    /// The host's name for the phone that a request names, or else for the default one.
    pub(crate) fn phone_name(&self, name: Option<&str>) -> Result<Option<String>, ApiError> {
        Ok(self.folder.phone_name(name, self.default_phone.as_deref())?)
    }
}

/// `<store>-studio`, in which Studio keeps invites and unsaved texts.
pub(crate) fn own_folder(host: &Host) -> PathBuf {
    let store = &host.options().config.store_path;
    let mut folder = store.canonicalize().unwrap_or_else(|_| store.clone()).into_os_string();
    folder.push("-studio");
    folder.into()
}

/// Locks `mutex`, even if a request has panicked while it held it.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
