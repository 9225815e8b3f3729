//! Waiting, after an action, for the screen to answer and come to rest.

use std::time::Duration;

use crate::catalog::common::{ArgKind, ArgSpec, tuning};
use crate::{Delivered, Output, Stall, View};

/// A tool that takes this argument settles once its own check has passed.
pub(crate) const SETTLE: ArgSpec = tuning(
    "settle_ms",
    ArgKind::within(0, 30_000),
    "At most how long to let the screen settle afterwards. The value then tells whether it changed.",
)
.added();

/// A screen that has not changed for this long is taken to stay as it is.
const TIME_TO_ANSWER: Duration = Duration::from_millis(500);

/// Passes `output` on, with whether the screen changed, once it has settled or `limit` is up.
pub(crate) fn check(
    output: Output,
    limit: Duration,
    delivered: &Delivered<'_>,
    view: &View<'_>,
) -> Result<Output, Stall> {
    let scene = view.screen()?;
    let has_changed = Some(view.screen_fingerprint()?) != delivered.before.screen
        || scene.toasts().iter().any(|toast| toast.package == scene.package());
    // The runner has looked until two looks agreed, and has marked what would not stop.
    let is_at_rest = !scene.elements().any(|element| element.moving);
    let has_settled = is_at_rest && (has_changed || view.waited >= TIME_TO_ANSWER);
    if has_settled || view.waited >= limit {
        return Ok(output.with_value(has_changed));
    }
    let end = if is_at_rest { limit.min(TIME_TO_ANSWER) } else { limit };
    let why = "the screen has not settled".to_owned();
    Err(Stall::Waiting { why, sought: String::new(), left: end.saturating_sub(view.waited) })
}
