//! What the built-in tools' entries have in common.

use tapline_device::Selector;

pub(crate) use super::Risk::{High, Low, Medium};
pub(crate) use super::{ArgKind, ArgRole, ArgSpec, CallCheck, SelectorSpec, ToolSpec, Trait};

/// An element that is sought or read.
pub(crate) const QUERY: SelectorSpec = SelectorSpec {
    prefix: "",
    summary: "the element sought",
    required: true,
    single_name: false,
    portable_keys: &["text", "content_description", "node_id", "class_name", "match"],
};

/// An element that is touched.
pub(crate) const PRESSED: SelectorSpec = SelectorSpec {
    summary: "the element",
    single_name: true,
    portable_keys: &["text", "node_id", "bounds", "view_id"],
    ..QUERY
};

/// An element that need not be named, beside arguments that use the plain keys.
pub(crate) const FIELD: SelectorSpec = SelectorSpec {
    prefix: "target_",
    summary: "the field; by default the focused one",
    required: false,
    single_name: false,
    portable_keys: Selector::NAMING_KEYS,
};

/// As the least valid value of a clamped integer, it lets any through.
pub(crate) const ANY: i64 = i64::MIN;

pub(crate) const fn arg(name: &'static str, kind: ArgKind, summary: &'static str) -> ArgSpec {
    ArgSpec::new(name, kind, summary)
}

/// An argument that fine-tunes a tool.
pub(crate) const fn tuning(name: &'static str, kind: ArgKind, summary: &'static str) -> ArgSpec {
    arg(name, kind, summary).role(ArgRole::Tuning)
}

/// The argument that says how long a tool waits.
pub(crate) const fn timeout(kind: ArgKind, summary: &'static str) -> ArgSpec {
    arg("timeout_ms", kind, summary).never_blank()
}
