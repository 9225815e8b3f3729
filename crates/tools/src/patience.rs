//! The arguments that give a tool a deadline of its own, in place of its step's timeout.

use std::time::Duration;

use crate::catalog::common::{ArgKind, ArgSpec, tuning};
use crate::{Stall, View};

const UP_TO_A_DAY: ArgKind = ArgKind::within(0, 86_400_000);

/// Listing this is all that a tool must do to take it: see [`seeking_within`].
pub(crate) const WITHIN: ArgSpec = tuning(
    "within_ms",
    UP_TO_A_DAY,
    "Stops seeking this long after the run's last action or script. One look always happens.",
)
.added();

pub(crate) const MAX_WAIT: ArgSpec =
    tuning("max_wait_ms", UP_TO_A_DAY, "When to give up; it wins over any `timeout_ms`.").added();

pub(crate) const REQUIRED: ArgSpec = tuning(
    "required",
    ArgKind::Boolean,
    "With `false`, running out of time is no failure, and the value tells whether it happened.",
)
.default("true")
.added();

/// Puts a tool that still seeks its element under the deadline of `within_ms`. A stall that names
/// nothing sought is about an element that has been found, and stays under the step's timeout.
pub(crate) fn seeking_within(within: Duration, stall: Stall, view: &View<'_>) -> Stall {
    match stall {
        Stall::NotReady { why, sought } if !sought.is_empty() => {
            Stall::Waiting { why, sought, left: within.saturating_sub(view.time_since_action()) }
        }
        other => other,
    }
}
