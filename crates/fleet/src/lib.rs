//! Runs Tapline jobs on phones across several hosts, on [Temporal](https://temporal.io).
//!
//! Temporal queues the jobs and delivers them at least once. Each run's journal stays in the store
//! beside its phone, which makes a second delivery harmless.
//!
//! A [`Job`] is plain JSON that any language can write, and its result is an [`Outcome`]:
//!
//! ```
//! use serde_json::json;
//! use tapline_fleet::{FleetError, Job};
//! use tapline_host::{Host, Options};
//!
//! let job = Job::from_json(json!({
//!     "workflow": {
//!         "version": 1, "id": "sign-in", "title": "Sign in",
//!         "parameters": [{ "name": "pin", "secret": true, "required": true }],
//!         "steps": [{ "id": "pin", "tool": "type_text", "args": { "text": "{pin}" } }],
//!     },
//!     "label": "berlin",
//! }))?;
//! let host = Host::new(Options::default());
//! job.check(&host)?;
//!
//! // Temporal keeps all that it is sent, so secrets come from the worker's environment.
//! let leaky = job.parameters([("pin".to_owned(), json!("4711"))].into());
//! assert!(matches!(leaky.check(&host), Err(FleetError::Secret(_))));
//! # Ok::<(), FleetError>(())
//! ```
//!
//! The `temporal` feature adds `Fleet`, which submits, watches and answers jobs, and `Worker`, which
//! runs them on a host's phones.

#[cfg(any(test, feature = "temporal"))]
mod book;
mod error;
#[cfg(any(test, feature = "temporal"))]
mod fence;
mod job;
mod outcome;
mod payload;
#[cfg(feature = "temporal")]
mod temporal;
#[cfg(any(test, feature = "temporal"))]
mod turn;

pub use error::FleetError;
pub use job::Job;
pub use outcome::Outcome;
pub use payload::MAX_PAYLOAD_BYTES;
pub use tapline_host as host;
#[cfg(feature = "temporal")]
pub use temporal::{Fleet, State, Status, Submitted, Worker, replay};
