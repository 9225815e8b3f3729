//! The `http` tool: a workflow's way to call a server. It is a [`HostTool`], and a crate of its own
//! so that the runner needs no HTTP client.
//!
//! ```
//! use tapline_http::tools::ToolCall;
//! use tapline_http::tools::catalog::Catalog;
//!
//! let catalog = Catalog::default().with(&tapline_http::HTTP)?;
//! let call = ToolCall::new("http", [("url", "ftp://localhost/orders")]);
//! assert_eq!(catalog.check(&call)[0].message, "`url` must start with http:// or https://");
//! # Ok::<(), tapline_http::tools::catalog::CatalogError>(())
//! ```

mod body;
mod json;
mod reply;
mod request;
mod statuses;
mod webhook;

use std::error::Error;
use std::iter;

use async_trait::async_trait;
pub use tapline_tools as tools;
use tapline_tools::catalog::{ArgKind, ArgRole, ArgSpec, CallCheck, Risk, ToolSpec};
use tapline_tools::{Arguments, HostCall, HostTool, HostToolError, Output};

use crate::request::Request;
use crate::statuses::Statuses;
#[doc(hidden)]
pub use crate::webhook::{Webhook, WebhookError};

/// The tool, to add to a [`Catalog`](tapline_tools::catalog::Catalog).
pub static HTTP: ToolSpec = ToolSpec::host(
    "http",
    Risk::High,
    "Sends a request from this computer, and reads the reply.",
    &Http,
)
.args(&[
    ArgSpec::new("method", ArgKind::Choice(METHODS), "Only a GET is ever sent again.")
        .default("GET"),
    ArgSpec::new(
        "url",
        ArgKind::Text,
        "The address. Values in it are percent-encoded, except one at its start.",
    )
    .required()
    .role(ArgRole::Address),
    ArgSpec::new("headers", ArgKind::Object, "Each header's name with its value."),
    ArgSpec::new("json", ArgKind::Json, "The content, sent as `application/json`."),
    ArgSpec::new(
        "body",
        ArgKind::Text,
        "Or the content as text. Values in it are escaped to suit its `Content-Type`.",
    )
    .escaping(body::escape_for),
    ArgSpec::new(
        "expect_status",
        ArgKind::Text,
        "The statuses that pass, such as `201` or `2xx, 404`.",
    ),
    ArgSpec::new(
        "timeout_ms",
        ArgKind::within(100, 300_000),
        "When to give up on the whole exchange.",
    )
    .default("30000"),
])
.rule(check);

const METHODS: &[&str] = &["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

/// No message quotes a value, which may be a secret.
fn check(call: &mut CallCheck<'_>) {
    let has_content = call.is_given("body") || call.is_given("json");
    let is_bodiless =
        |method: &str| ["GET", "HEAD"].iter().any(|it| it.eq_ignore_ascii_case(method));
    if call.is_given("body") && call.is_given("json") {
        call.refuse("takes `body` or `json`, not both");
    } else if has_content && call.text("method").is_some_and(is_bodiless) {
        call.needs("a `method` such as POST to send `body` or `json`");
    }
    if let Some(Err(why)) = call.text("url").map(request::address) {
        call.refuse_argument("url", &why);
    }
    let headers = call.text("headers").and_then(|json| serde_json::from_str(json).ok());
    if let Some(Err(why)) = headers.as_ref().map(request::headers) {
        call.refuse_argument("headers", &why);
    }
    if call.text("expect_status").is_some_and(|list| Statuses::parse(list).is_none()) {
        call.refuse_argument("expect_status", "must list statuses, such as `201` or `2xx, 404`");
    }
}

struct Http;

#[async_trait]
impl HostTool for Http {
    async fn call(&self, call: HostCall<'_>) -> Result<Output, HostToolError> {
        let request = Request::new(call).map_err(|why| HostToolError::NotDone(why.into()))?;
        let credentials = request.credentials();
        let reply = reply::read(request.send().await?, credentials.as_deref())
            .await
            .map_err(|why| HostToolError::Failed(why.into()))?;

        let mut output = Output::saying(format!("the server answered {}", reply.status));
        let expected = call.args.optional("expect_status");
        match expected.as_deref().and_then(Statuses::parse) {
            Some(passing) if passing.include(reply.status) => {}
            Some(_) => return Err(HostToolError::Failed(reply.complaint().into())),
            None if reply.status.is_success() => {}
            None => output.bad_news = Some(reply.complaint()),
        }
        Ok(output.with_value(reply.into_value()))
    }

    fn only_reads(&self, args: Arguments<'_>) -> bool {
        args.is("method", "GET")
    }
}

/// The innermost cause, which is the telling one. The outer ones quote the address.
fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
