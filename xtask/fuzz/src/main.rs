//! One fuzzer for all targets, so that there is one build. `TAPLINE_FUZZ` names the target.
#![no_main]

use std::sync::LazyLock;

use tapline_fuzz::{Check, TARGETS};

static CHECK: LazyLock<Option<Check>> = LazyLock::new(|| {
    let chosen = std::env::var("TAPLINE_FUZZ").ok()?;
    TARGETS.into_iter().find(|(name, _)| *name == chosen).map(|(_, check)| check)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    assert!(CHECK.inspect(|check| check(bytes)).is_some(), "TAPLINE_FUZZ names no target");
});
