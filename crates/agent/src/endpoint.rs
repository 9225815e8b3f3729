//! Where a model lives, which protocol it speaks, and which key it may be sent.

use std::net::IpAddr;

use genai::adapter::AdapterKind;
use genai::resolver::{self, AuthData};
use genai::{Headers, ModelIden, ServiceTarget};
use reqwest::Url;

use crate::{AgentError, Mode, ModelConfig};

#[derive(Debug, PartialEq, Eq)]
struct Vendor {
    name: &'static str,
    adapter: AdapterKind,
    origin: &'static str,
    path: &'static str,
    key_variable: Option<&'static str>,
}

const OPENAI: Vendor = Vendor {
    name: "openai",
    adapter: AdapterKind::OpenAI,
    origin: "https://api.openai.com",
    path: "/v1",
    key_variable: Some("OPENAI_API_KEY"),
};
const ANTHROPIC: Vendor = Vendor {
    name: "anthropic",
    adapter: AdapterKind::Anthropic,
    origin: "https://api.anthropic.com",
    path: "/v1",
    key_variable: Some("ANTHROPIC_API_KEY"),
};
const GEMINI: Vendor = Vendor {
    name: "gemini",
    adapter: AdapterKind::Gemini,
    origin: "https://generativelanguage.googleapis.com",
    path: "/v1beta",
    key_variable: Some("GEMINI_API_KEY"),
};
const OLLAMA: Vendor = Vendor {
    name: "ollama",
    adapter: AdapterKind::Ollama,
    origin: "http://localhost:11434",
    path: "",
    key_variable: None,
};
const VENDORS: [&Vendor; 4] = [&OPENAI, &ANTHROPIC, &GEMINI, &OLLAMA];

/// A server that only borrows OpenAI's protocol has no claim to OpenAI's key.
const COMPATIBLE: Vendor = Vendor { key_variable: None, ..OPENAI };

/// A model on a server.
pub(crate) struct Endpoint {
    vendor: &'static Vendor,
    pub(crate) adapter: AdapterKind,
    /// It ends in a slash.
    pub(crate) base: Url,
    model: String,
    key: Option<String>,
}

impl Endpoint {
    pub(crate) fn new(
        config: &ModelConfig,
        keys: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, AgentError> {
        let url = config.url.as_deref();
        let (vendor, model) = vendor_and_name(config.model.trim(), url.is_some())?;
        let mut base = parse_url(url.unwrap_or(vendor.origin))?;
        refuse_other_vendor(vendor, &base)?;
        let (adapter, path) = protocol(vendor, model, config, base.path());
        base.set_path(&format!("{path}/"));

        let mut key = None;
        if let Some(variable) = vendor.key_variable {
            key = keys(variable).map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
            let is_optional = *vendor == OPENAI && url.is_some();
            match &key {
                None if !is_optional => {
                    return Err(AgentError::MissingKey { model: model.to_owned(), variable });
                }
                Some(key) if !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                    return Err(AgentError::BadKey(variable));
                }
                _ => {}
            }
        }
        Ok(Self { vendor, adapter, base, model: model.to_owned(), key })
    }

    pub(crate) fn target(&self) -> ServiceTarget {
        // genai's OpenAI adapters insist on a key unless the whole request line is overridden.
        let keyless = |path| AuthData::RequestOverride {
            url: format!("{}{path}", self.base),
            headers: Headers::default(),
        };
        let auth = match (&self.key, self.adapter) {
            (Some(key), _) => AuthData::from_single(key),
            (None, AdapterKind::OpenAI) => keyless("chat/completions"),
            (None, AdapterKind::OpenAIResp) => keyless("responses"),
            (None, _) => AuthData::None,
        };
        ServiceTarget {
            endpoint: resolver::Endpoint::from_owned(self.base.to_string()),
            auth,
            model: ModelIden::new(self.adapter, self.model.clone()),
        }
    }

    pub(crate) fn is_on_this_computer(&self) -> bool {
        let host = self.base.host_str().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    }

    /// What to do when the server turns the request away.
    pub(crate) fn key_advice(&self) -> String {
        match self.vendor.key_variable {
            Some(variable) => format!("check {variable}"),
            None => format!("to send OPENAI_API_KEY, name the model `openai::{}`", self.model),
        }
    }

    /// Some servers quote the key in their errors, and errors are stored.
    pub(crate) fn without_key(&self, text: &str) -> String {
        self.key
            .as_ref()
            .map_or_else(|| text.to_owned(), |key| text.replace(key, tapline_model::REDACTED))
    }
}

fn vendor_and_name(model: &str, has_url: bool) -> Result<(&'static Vendor, &str), AgentError> {
    let (vendor, name) = match model.split_once("::") {
        Some((prefix, name)) => {
            let vendor = VENDORS.into_iter().find(|known| known.name.eq_ignore_ascii_case(prefix));
            (vendor.ok_or_else(|| AgentError::UnknownVendor(prefix.to_owned()))?, name.trim())
        }
        None => match AdapterKind::from_model(model) {
            Ok(AdapterKind::OpenAI | AdapterKind::OpenAIResp) => (&OPENAI, model),
            Ok(AdapterKind::Anthropic) => (&ANTHROPIC, model),
            Ok(AdapterKind::Gemini | AdapterKind::GeminiIx) => (&GEMINI, model),
            _ if has_url => (&COMPATIBLE, model),
            _ => (&OLLAMA, model),
        },
    };
    if name.is_empty() { Err(AgentError::NoModel) } else { Ok((vendor, name)) }
}

fn parse_url(text: &str) -> Result<Url, AgentError> {
    let text = text.trim();
    let scheme = text.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase());
    if !matches!(scheme.as_deref(), Some("http" | "https")) {
        return Err(AgentError::BadUrl("must begin with http:// or https://".into()));
    }
    let url = Url::parse(text).map_err(|why| AgentError::BadUrl(format!("is not valid: {why}")))?;
    let has_login = !url.username().is_empty() || url.password().is_some();
    if has_login || url.query().is_some() || url.fragment().is_some() {
        let why = "is stored with the run, so it must have no login, `?` or `#`; keys go in the \
                   vendor's environment variable";
        return Err(AgentError::BadUrl(why.into()));
    }
    Ok(url)
}

fn refuse_other_vendor(vendor: &Vendor, url: &Url) -> Result<(), AgentError> {
    let host = url.host_str().map(|host| host.trim_end_matches('.'));
    let owner = VENDORS
        .into_iter()
        .find(|known| known.origin.strip_prefix("https://").is_some_and(|own| Some(own) == host));
    match (owner, vendor.key_variable) {
        (Some(owner), Some(variable)) if owner != vendor => Err(AgentError::BadUrl(format!(
            "belongs to {0}, which must not be sent {variable}; name the model `{0}::NAME`",
            owner.name
        ))),
        _ => Ok(()),
    }
}

/// The adapter, and the base path without its last slash. People paste whole request URLs too.
fn protocol(
    vendor: &Vendor,
    model: &str,
    config: &ModelConfig,
    path: &str,
) -> (AdapterKind, String) {
    let path = path.trim_end_matches('/');
    let without = |ends: &[&str]| ends.iter().find_map(|end| path.strip_suffix(end));
    let usual = if path.is_empty() { vendor.path } else { path };
    match vendor.adapter {
        AdapterKind::Ollama => {
            let root =
                without(&["/api/chat", "/api", "/v1/chat/completions", "/v1"]).unwrap_or(path);
            match config.mode {
                Mode::Tools => (AdapterKind::Ollama, root.to_owned()),
                // genai's Ollama adapter drops a schema; Ollama's OpenAI route takes one.
                Mode::JsonSchema => (AdapterKind::OpenAI, format!("{root}/v1")),
            }
        }
        AdapterKind::OpenAI => {
            let prefers_responses = config.url.is_none()
                && matches!(AdapterKind::from_model(model), Ok(AdapterKind::OpenAIResp));
            match without(&["/responses"]).or(prefers_responses.then_some(usual)) {
                Some(root) => (AdapterKind::OpenAIResp, root.to_owned()),
                None => (vendor.adapter, without(&["/chat/completions"]).unwrap_or(usual).into()),
            }
        }
        adapter => (adapter, without(&["/messages", "/models"]).unwrap_or(usual).to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn endpoint(model: &str, url: Option<&str>) -> Result<Endpoint, AgentError> {
        let config = ModelConfig { url: url.map(str::to_owned), ..ModelConfig::new(model) };
        Endpoint::new(&config, |variable| Some(variable.to_owned()))
    }

    #[test]
    fn a_name_and_a_url_decide_the_protocol_and_the_key() {
        use AdapterKind::{Anthropic, Gemini, Ollama, OpenAI, OpenAIResp};
        let (openai, google) = (Some("OPENAI_API_KEY"), Some("GEMINI_API_KEY"));
        #[rustfmt::skip]
        let cases = [
            ("gpt-4o", None, OpenAI, "https://api.openai.com/v1/", openai),
            ("gpt-5-codex", None, OpenAIResp, "https://api.openai.com/v1/", openai),
            ("claude-x", None, Anthropic, "https://api.anthropic.com/v1/", Some("ANTHROPIC_API_KEY")),
            ("gemini-x", None, Gemini, "https://generativelanguage.googleapis.com/v1beta/", google),
            ("qwen3:8b", None, Ollama, "http://localhost:11434/", None),
            ("deepseek-r1", None, Ollama, "http://localhost:11434/", None),
            ("qwen3", Some("http://localhost:1"), OpenAI, "http://localhost:1/v1/", None),
            ("qwen3", Some(" http://localhost:1/a/v1/ "), OpenAI, "http://localhost:1/a/v1/", None),
            ("qwen3", Some("http://localhost:1/v1/chat/completions"), OpenAI, "http://localhost:1/v1/", None),
            ("OpenAI::claude-x", Some("http://localhost:1"), OpenAI, "http://localhost:1/v1/", openai),
            ("ollama::gpt-4o", Some("http://localhost:1/v1"), Ollama, "http://localhost:1/", None),
        ];
        for (model, url, adapter, base, key) in cases {
            let found = endpoint(model, url).unwrap();
            let found = (found.adapter, found.base.as_str(), found.key.as_deref());
            assert_eq!(found, (adapter, base, key), "{model} at {url:?}");
        }
    }

    #[test]
    fn what_cannot_work_is_refused_with_its_cause() {
        for (model, url, cause) in [
            (" ", None, "no name"),
            ("openai::", None, "no name"),
            ("acme::big", None, "unknown model vendor `acme`"),
            ("big", Some("localhost:8080"), "must begin with http"),
            ("big", Some("http://"), "not valid"),
            ("big", Some("http://me:hunter2@localhost"), "no login"),
            ("big", Some("http://localhost?key=hunter2"), "no login"),
            ("claude-x", Some("https://API.openai.com/v1"), "must not be sent ANTHROPIC_API_KEY"),
        ] {
            let message = endpoint(model, url).err().unwrap().to_string();
            assert!(message.contains(cause) && !message.contains("hunter2"), "{message}");
        }
    }
}
