//! An MCP server that lets agents use a phone through Tapline.
//!
//! Each call that an agent makes becomes a run of its own, so it passes the same validation, policy
//! and journal as a workflow's step. No tool approves, answers or resolves: a run that needs a
//! person waits, and the reply gives the command for that person.
//!
//! [`Server::serve_stdio`] speaks the protocol. [`Server::call`] uses a tool without it:
//!
//! ```
//! use tapline_mcp::host::model::serde_json::json;
//! use tapline_mcp::host::{Host, Options};
//! use tapline_mcp::Server;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let folder = tempfile::tempdir()?;
//! let mut options = Options::default();
//! options.config.store_path = folder.path().join("runs.sqlite3");
//! let server = Server::new(&Host::new(options), folder.path())?.default_phone("sim");
//!
//! let tap = json!({ "tool": "tap", "args": { "text": "Settings" } });
//! assert!(server.call("call_tool", tap).await.text().contains("Network & internet"));
//!
//! server.call("save_workflow", json!({ "path": "settings.json", "task": "Open it" })).await;
//! assert!(folder.path().join("settings.json").exists());
//! # Ok(())
//! # }
//! ```

mod folder;
mod history;
mod looking;
mod notes;
mod protocol;
mod repeats;
mod reply;
mod running;
mod saving;
mod secrets;
mod tools;
mod turns;
mod workflows;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub use tapline_host as host;
use tapline_host::device::Device;
use tapline_host::model::template;
use tapline_host::{Folder, Host};

#[doc(hidden)]
pub use crate::notes::prune_notes;
use crate::reply::Refusal;
pub use crate::reply::Reply;
use crate::secrets::Grants;
use crate::turns::Queue;

/// The official TypeScript client gives up after 60 s, by default even if it is sent progress.
const REPLY_WITHIN: Duration = Duration::from_secs(45);

/// What one agent may do with a [`Host`]. Clones share the calls made so far.
#[derive(Clone)]
pub struct Server {
    host: Host,
    folder: Folder,
    default_phone: Option<String>,
    grants: Grants,
    reply_within: Duration,
    asks_in_client: bool,
    queue: Queue,
    /// When this server first drove a run.
    first_run_at: Arc<OnceLock<jiff::Timestamp>>,
}

/// Why a server cannot start or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ServerError {
    /// The folder to serve cannot be opened.
    #[error("{}: {error}", path.display())]
    #[non_exhaustive]
    Folder {
        /// The folder.
        path: PathBuf,
        /// What the system said.
        error: io::Error,
    },
    /// This cannot be written as `{name}`.
    #[error("a secret's name is a lower-case letter, then those, digits or `_`")]
    BadSecretName,
    /// The client did not keep to the protocol, for this reason.
    #[error("the MCP connection failed: {0}")]
    Connection(String),
}

impl Server {
    /// A server whose agent reads and saves workflows only in `folder`. Whatever `host` says,
    /// nothing is approved for it in advance but the risk of the host's `allowed_tools`.
    pub fn new(host: &Host, folder: &Path) -> Result<Self, ServerError> {
        Ok(Self {
            host: host.with(|options| options.approver = None),
            folder: host
                .folder(folder)
                .map_err(|error| ServerError::Folder { path: folder.into(), error })?,
            default_phone: None,
            grants: Grants::new(),
            reply_within: REPLY_WITHIN,
            asks_in_client: false,
            queue: Queue::default(),
            first_run_at: Arc::default(),
        })
    }

    /// Uses this phone when the agent names none.
    #[must_use]
    pub fn default_phone(self, name: impl Into<String>) -> Self {
        Self { default_phone: Some(name.into()), ..self }
    }

    /// Answers a client with `running` once a run has taken this long; by default 45 s. The run
    /// goes on meanwhile. [`call`](Self::call) always waits for the run.
    #[must_use]
    pub fn reply_within(self, reply_within: Duration) -> Self {
        Self { reply_within, ..self }
    }

    /// Puts approvals and inputs to the person through a client that offers elicitation. That
    /// trusts the client to ask a person, and not its model.
    #[must_use]
    pub fn ask_in_client(self, asks_in_client: bool) -> Self {
        Self { asks_in_client, ..self }
    }

    /// Lets the agent type `value` as `{name}`, and masks it in every reply.
    pub fn secret(mut self, name: &str, value: &str) -> Result<Self, ServerError> {
        if !template::is_name(name) {
            return Err(ServerError::BadSecretName);
        }
        self.grants.add(name, value);
        Ok(self)
    }

    async fn phone(&self, name: Option<&str>) -> Result<Arc<dyn Device>, Refusal> {
        let name = self.folder.phone_name(name, self.default_phone.as_deref())?;
        Ok(self.host.phone(name.as_deref()).await?)
    }
}
