//! Keeping what is sent to Temporal within its limit.

use serde::Serialize;
pub(crate) use tapline_host::device::text::clipped;

/// The most bytes of JSON in a job or an outcome. Temporal refuses a payload over 2 MiB, and a job
/// is passed on inside a larger one.
pub const MAX_PAYLOAD_BYTES: usize = 1536 * 1024;

pub(crate) fn json_size(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(usize::MAX, |json| json.len())
}
