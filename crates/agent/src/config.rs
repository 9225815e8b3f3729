//! Which model to ask, and how.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Which model to ask, and how. It holds no key, so it can be stored with a run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelConfig {
    pub(crate) model: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) url: Option<String>,
    #[serde(default)]
    pub(crate) mode: Mode,
    #[serde(default = "default_timeout_ms")]
    pub(crate) timeout_ms: u64,
}

fn default_timeout_ms() -> u64 {
    120_000
}

impl ModelConfig {
    /// The model with this name, which may begin with `openai::`, `anthropic::`, `gemini::` or
    /// `ollama::`.
    pub fn new(model: impl Into<String>) -> Self {
        let (model, timeout_ms) = (model.into(), default_timeout_ms());
        Self { model, url: None, mode: Mode::default(), timeout_ms }
    }

    /// Asks the server at this base URL instead of the vendor's own. A URL with no path gets the
    /// vendor's usual one, such as `/v1`. One that ends in `/responses` picks that OpenAI API.
    #[must_use]
    pub fn with_url(self, url: impl Into<String>) -> Self {
        Self { url: Some(url.into()), ..self }
    }

    /// Says how the model gives its answers.
    #[must_use]
    pub fn with_mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// Says how long one request may take; by default two minutes.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout_ms: timeout.as_millis().try_into().unwrap_or(u64::MAX), ..self }
    }

    /// The model's name as given.
    pub fn model(&self) -> &str {
        &self.model
    }
}

/// How a model gives its answers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Mode {
    /// By calling tools.
    #[default]
    Tools,
    /// As JSON that follows a schema, for models that cannot call tools.
    JsonSchema,
}

/// Reads `tools` or `json-schema`.
impl FromStr for Mode {
    type Err = AgentError;

    fn from_str(text: &str) -> Result<Self, AgentError> {
        match text.trim().to_ascii_lowercase().as_str() {
            "tools" => Ok(Self::Tools),
            "json-schema" | "json_schema" => Ok(Self::JsonSchema),
            _ => Err(AgentError::UnknownMode(text.to_owned())),
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Tools => "tools",
            Self::JsonSchema => "json-schema",
        })
    }
}

/// Why a model cannot be asked.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AgentError {
    /// The model's name is blank.
    #[error("the model has no name")]
    NoModel,
    /// What comes before `::` is no vendor.
    #[error(
        "unknown model vendor `{0}`: use openai, anthropic, gemini or ollama, or give the URL of \
         an OpenAI-compatible server"
    )]
    UnknownVendor(String),
    /// This is no [`Mode`].
    #[error("unknown model mode `{0}`: use `tools` or `json-schema`")]
    UnknownMode(String),
    /// The URL cannot be used, for this reason. The URL is not shown, since it may hold a key.
    #[error("the model's URL {0}")]
    BadUrl(String),
    /// The vendor's key is not set.
    #[error("the model `{model}` needs a key: set {variable}")]
    #[non_exhaustive]
    MissingKey {
        /// The model.
        model: String,
        /// The environment variable that should hold the key.
        variable: &'static str,
    },
    /// The variable with this name holds something that no key looks like.
    #[error("{0} holds spaces or other characters that no key has")]
    BadKey(&'static str),
    /// No HTTP client could be made, for this reason.
    #[error("cannot set up an HTTP client: {0}")]
    Client(String),
}
