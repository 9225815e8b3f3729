//! Sending one request, once.

use std::net::IpAddr;
use std::time::Duration;

use reqwest::header::{
    AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue,
    TRANSFER_ENCODING,
};
use reqwest::{Client, ClientBuilder, Method, Response, Url, redirect, retry};
use serde_json::{Map, Value};
use tapline_tools::{HostCall, HostToolError, template};

use crate::root_cause;

const USER_AGENT: &str = concat!("tapline/", env!("CARGO_PKG_VERSION"));
const MAX_REDIRECTS: usize = 10;
const IDEMPOTENCY_KEY: HeaderName = HeaderName::from_static("idempotency-key");

pub(crate) struct Request {
    client: Client,
    request: reqwest::Request,
    timeout: Duration,
    /// Whether the address held a user and password, which have become a header.
    has_login: bool,
}

impl Request {
    pub(crate) fn new(call: HostCall<'_>) -> Result<Self, String> {
        let args = call.args;
        let method = args.text("method").to_ascii_uppercase();
        let method = Method::from_bytes(method.as_bytes()).map_err(|error| error.to_string())?;
        let url = address(&args.text("url"))?;
        let mut headers = match args.json("headers") {
            Some(Value::Object(given)) => headers(&given)?,
            _ => HeaderMap::new(),
        };
        let has_login = !url.username().is_empty() || url.password().is_some();
        let is_private = call.holds_secret || has_login || !headers.is_empty();

        let (content, content_type) = match args.json("json") {
            Some(json) => (json.to_string(), "application/json"),
            None => (args.verbatim("body").to_owned(), "text/plain; charset=utf-8"),
        };
        if !content.is_empty() {
            headers.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static(content_type));
        } else if matches!(method, Method::POST | Method::PUT | Method::PATCH) {
            // Some servers refuse such a request unless it says that it is empty.
            headers.insert(CONTENT_LENGTH, HeaderValue::from(0));
        }
        if let Some(key) = call.idempotency_key {
            let key = HeaderValue::from_str(key).map_err(|error| error.to_string())?;
            headers.entry(IDEMPOTENCY_KEY).or_insert(key);
        }

        let timeout = args.duration("timeout_ms");
        // A client of its own has no idle connection that the server may have closed, on which a
        // request would end in doubt.
        let client = client_for(&url)
            .redirect(redirects(&method, &url, is_private))
            .referer(false)
            .retry(retry::never())
            .timeout(timeout)
            // Only this limit's error tells that nothing was sent, so it must come first.
            .connect_timeout(timeout * 4 / 5);
        let client = client.build().map_err(root_cause)?;
        let request = client.request(method, url).headers(headers).body(content);
        let request = request.build().map_err(root_cause)?;
        Ok(Self { client, request, timeout, has_login })
    }

    /// The address's user and password as they are sent. Nothing else would recognise them so.
    pub(crate) fn credentials(&self) -> Option<String> {
        if !self.has_login {
            return None;
        }
        let header = self.request.headers().get(AUTHORIZATION)?.to_str().ok()?;
        header.strip_prefix("Basic ").map(str::to_owned)
    }

    pub(crate) async fn send(self) -> Result<Response, HostToolError> {
        self.client.execute(self.request).await.map_err(|error| {
            if error.is_connect() {
                let why =
                    format!("no connection was made, so nothing was sent: {}", root_cause(error));
                HostToolError::NotDone(why.into())
            } else if error.is_timeout() {
                let why = format!("no reply came within {} ms", self.timeout.as_millis());
                HostToolError::InDoubt(why.into())
            } else {
                HostToolError::InDoubt(format!("no reply came: {}", root_cause(error)).into())
            }
        })
    }
}

/// A redirect that is not followed is the reply. Following one would repeat any request but a GET,
/// and could take a header, or a secret that the server has copied into the address, elsewhere.
fn redirects(method: &Method, url: &Url, is_private: bool) -> redirect::Policy {
    if method != Method::GET {
        return redirect::Policy::none();
    }
    let origin = url.origin();
    redirect::Policy::custom(move |attempt| {
        if is_private && attempt.url().origin() != origin {
            attempt.stop()
        } else if attempt.previous().len() > MAX_REDIRECTS {
            attempt.error(format!("the server redirected more than {MAX_REDIRECTS} times"))
        } else {
            attempt.follow()
        }
    })
}

/// The settings that every request to `url` begins with.
pub(crate) fn client_for(url: &Url) -> ClientBuilder {
    let client = Client::builder().user_agent(USER_AGENT);
    // A proxy would take such an address for one of its own.
    if is_on_this_computer(url) { client.no_proxy() } else { client }
}

fn is_on_this_computer(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// An error says what is wrong with `url`, after its key.
pub(crate) fn address(url: &str) -> Result<Url, String> {
    let scheme = url.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase());
    if !matches!(scheme.as_deref(), Some("http" | "https")) {
        return Err("must start with http:// or https://".to_owned());
    }
    Url::parse(url).map_err(|error| format!("is not an address: {error}"))
}

/// An error says what is wrong with `headers`, after its key. A header that is null is left out.
pub(crate) fn headers(given: &Map<String, Value>) -> Result<HeaderMap, String> {
    let mut headers = HeaderMap::new();
    for (name, value) in given.iter().filter(|(_, value)| !value.is_null()) {
        let Ok(header) = HeaderName::from_bytes(name.as_bytes()) else {
            return Err(format!("has \"{name}\", which cannot name a header"));
        };
        if header == CONTENT_LENGTH || header == TRANSFER_ENCODING {
            return Err(format!("cannot set `{name}`, which follows from the content"));
        }
        if value.is_array() || value.is_object() {
            return Err(format!("must give `{name}` a text, a number, true or false"));
        }
        let Ok(value) = HeaderValue::from_str(template::as_text(value).trim()) else {
            return Err(format!("has a line break or a control character in `{name}`"));
        };
        headers.try_append(header, value).map_err(|_| "has too many entries")?;
    }
    Ok(headers)
}
