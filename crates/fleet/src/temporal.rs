//! All that needs Temporal's SDK.

mod client;
mod settings;
mod status;
mod worker;
mod workflow;

use std::error::Error;

pub use self::client::{Fleet, Submitted};
pub use self::status::{State, Status};
pub use self::worker::Worker;
use crate::FleetError;

fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| error.source())
}

/// Temporal's errors say what went wrong in their last cause.
fn root_cause(error: &(dyn Error + 'static)) -> String {
    let last = causes(error).last().unwrap_or(error);
    match last.downcast_ref::<temporalio_client::tonic::Status>() {
        Some(status) => status.message().to_owned(),
        None => last.to_string(),
    }
}

fn failed(error: impl Error + 'static) -> FleetError {
    FleetError::Temporal(format!("Temporal: {}", root_cause(&error)))
}
