//! Reading a reply.

use encoding_rs::{Encoding, UTF_8};
use reqwest::header::{CONTENT_TYPE, HeaderMap, LOCATION};
use reqwest::{Response, StatusCode};
use serde_json::{Map, Value, json};
use tapline_tools::REDACTED;

use crate::root_cause;

/// The value holds the content twice, as text and as JSON, and a variable holds 1 MiB.
const MAX_BODY_BYTES: usize = 400 << 10;

pub(crate) struct Reply {
    pub(crate) status: StatusCode,
    headers: Map<String, Value>,
    body: String,
}

/// Reads the whole of `response`, without any echo of the request's `credentials`.
pub(crate) async fn read(
    mut response: Response,
    credentials: Option<&str>,
) -> Result<Reply, String> {
    let status = response.status();
    let mut bytes = Vec::new();
    let broke_off = |error| format!("the reply ({status}) broke off: {}", root_cause(error));
    // The chunks are counted once they are unpacked, so a small archive cannot fill the memory.
    while let Some(chunk) = response.chunk().await.map_err(broke_off)? {
        if bytes.len() + chunk.len() > MAX_BODY_BYTES {
            return Err(format!("the reply ({status}) is past the limit of 400 KiB"));
        }
        bytes.extend_from_slice(&chunk);
    }

    let hide = |text: &str| match credentials {
        Some(credentials) => text.replace(credentials, REDACTED),
        None => text.to_owned(),
    };
    let mut headers = Map::new();
    for name in response.headers().keys() {
        let values = response.headers().get_all(name).iter();
        let values: Vec<_> = values.map(|it| String::from_utf8_lossy(it.as_bytes())).collect();
        headers.insert(name.to_string(), hide(&values.join(", ")).into());
    }
    let (body, ..) = charset(response.headers()).unwrap_or(UTF_8).decode(&bytes);
    Ok(Reply { status, headers, body: hide(&body) })
}

fn charset(headers: &HeaderMap) -> Option<&'static Encoding> {
    let content_type = headers.get(CONTENT_TYPE)?.to_str().ok()?.to_ascii_lowercase();
    let label = content_type.split(';').find_map(|part| part.trim().strip_prefix("charset="))?;
    Encoding::for_label(label.trim_matches('"').as_bytes())
}

impl Reply {
    /// What to say of a status that is not wanted. It is not cut short here, since the runner must
    /// mask a secret before half of it can be lost.
    pub(crate) fn complaint(&self) -> String {
        let mut complaint = format!("the server answered {}", self.status);
        if let Some(Value::String(place)) = self.headers.get(LOCATION.as_str())
            && self.status.is_redirection()
        {
            complaint += &format!(", and its redirect to {place} is not followed");
        } else if !self.body.trim().is_empty() {
            complaint += &format!(": {}", self.body.trim());
        }
        complaint
    }

    pub(crate) fn into_value(self) -> Value {
        let json = crate::json::read(&self.body).unwrap_or_default();
        json!({ "status": self.status.as_u16(), "headers": self.headers, "body": self.body, "json": json })
    }
}
