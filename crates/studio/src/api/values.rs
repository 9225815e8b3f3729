//! The small pieces that several requests and replies have.

use std::collections::BTreeMap;
use std::fmt::Write;

use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tapline_host::device::Scene;
use tapline_host::model::template::as_text;
use tapline_host::model::{Definition, Variables};
use tapline_host::report::shared::screen_svg;
use utoipa::ToSchema;

use crate::error::{ApiError, Code};

/// A moment, in RFC 3339.
#[derive(Clone, Copy, PartialEq, Serialize, ToSchema)]
#[schema(value_type = String, format = DateTime)]
pub(super) struct Time(pub(super) Timestamp);

/// A parameter, a saved value or a sum.
#[derive(Clone, PartialEq, Serialize, ToSchema)]
#[schema(as = NamedValue)]
pub(super) struct Named {
    pub(super) name: String,
    pub(super) value: String,
}

impl Named {
    /// The open parameters of `workflow` in its order, and then what the steps have saved.
    pub(super) fn all(variables: &Variables, workflow: &Definition) -> Vec<Self> {
        let secrets = workflow.secret_names();
        let open = variables.iter().filter(|(name, _)| !secrets.contains(name.as_str()));
        let mut all: Vec<_> = open.map(|(name, value)| Self::new(name, &as_text(value))).collect();
        let place = |name: &str| workflow.parameters.iter().position(|it| it.name == name);
        all.sort_by_key(|it| place(&it.name).unwrap_or(usize::MAX));
        all
    }

    pub(super) fn new(name: &str, value: &str) -> Self {
        Self { name: name.to_owned(), value: value.to_owned() }
    }
}

/// Secrets by name. They stay in memory only, and no reply has them.
#[derive(Default, Deserialize, ToSchema)]
pub(super) struct Secrets(BTreeMap<String, String>);

impl Secrets {
    /// A form sends a field that was left empty, and typing that would clear the app's field.
    pub(super) fn into_pairs(self) -> impl Iterator<Item = (String, String)> {
        self.0.into_iter().filter(|(_, value)| !value.is_empty())
    }

    pub(super) fn all(self) -> Variables {
        self.only(|_| true)
    }

    /// Those whose names are `wanted`.
    pub(super) fn only(self, wanted: impl Fn(&str) -> bool) -> Variables {
        let pairs = self.into_pairs().filter(|(name, _)| wanted(name));
        pairs.map(|(name, value)| (name, value.into())).collect()
    }
}

/// A run's id as a segment of a path. A key may be any text.
pub(super) fn segment(run_id: &str) -> String {
    run_id.bytes().fold(String::new(), |mut segment, byte| {
        if byte.is_ascii_alphanumeric() || b"-_".contains(&byte) {
            segment.push(byte.into());
        } else {
            write!(segment, "%{byte:02X}").ok();
        }
        segment
    })
}

/// A drawing of `scene`. It has styles of its own, and may do nothing else.
pub(super) fn wireframe(scene: Option<&Scene>) -> Result<Response, ApiError> {
    let svg = scene.map(screen_svg).transpose()?.flatten();
    let svg = svg.ok_or_else(|| ApiError::new(Code::NotFound, "that screen was not kept"))?;
    let policy = "default-src 'none'; style-src 'unsafe-inline'; sandbox";
    Ok(([(CONTENT_TYPE, "image/svg+xml"), (CONTENT_SECURITY_POLICY, policy)], svg).into_response())
}
