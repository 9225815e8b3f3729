//! Policy, redaction and secrets, through the public API.
#![cfg(test)]

mod file;
mod judge;
mod redact;
mod secrets;

use tapline_device::Scene;

/// A screen of one window that holds these nodes.
fn screen(nodes: &str) -> Scene {
    Scene::from_dump(&format!("<hierarchy><node>{nodes}</node></hierarchy>")).unwrap()
}
