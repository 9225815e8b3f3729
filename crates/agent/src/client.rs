//! One question to the model, with its deadline and retries.

use std::error::Error;
use std::iter::successors;
use std::time::Duration;

use genai::adapter::AdapterKind;
use genai::chat::{ChatOptions, ChatRequest, ChatResponse, JsonSpec, ToolChoice};
use genai::webc;
use jiff::Timestamp;
use reqwest::StatusCode;
use reqwest::header::RETRY_AFTER;
use tapline_model::{ToolExecutor, Usage};

use crate::endpoint::Endpoint;
use crate::prompt::Prompt;
use crate::toolbox::Toolbox;
use crate::{AgentError, Mode, ModelConfig};
use tapline_model::quoting::clip;

const MAX_ATTEMPTS: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const MAX_ERROR_CHARS: usize = 300;

pub(crate) struct Client {
    http: genai::Client,
    endpoint: Endpoint,
    mode: Mode,
    timeout: Duration,
}

/// Why there is no answer.
pub(crate) enum NoAnswer {
    /// The model wrote something that cannot be read, and may do better if told.
    Garbled,
    /// The server will not answer, for this reason.
    Unavailable(String),
    /// The server finds fault with the request itself, so waiting will not help.
    Rejected(String),
}

/// Why one request failed.
enum Failure {
    Garbled,
    /// With the pause that the server asked for.
    Passing(String, Option<Duration>),
    Lasting(String),
    Rejected(String),
}

impl Client {
    pub(crate) fn new(config: &ModelConfig, endpoint: Endpoint) -> Result<Self, AgentError> {
        // A redirect would carry a key in a vendor's own header to another host.
        let mut http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
        if endpoint.is_on_this_computer() {
            http = http.no_proxy();
        }
        let http = http.build().map_err(|error| AgentError::Client(root_cause(&error)))?;
        let http = genai::Client::builder().with_reqwest(http).build();
        let http = http.map_err(|error| AgentError::Client(error.to_string()))?;
        Ok(Self { http, endpoint, mode: config.mode, timeout: config.timeout })
    }

    pub(crate) async fn ask(
        &self,
        prompt: Prompt,
        toolbox: &Toolbox,
        executor: &mut dyn ToolExecutor,
    ) -> Result<ChatResponse, NoAnswer> {
        let (request, options) = self.request(prompt, toolbox);
        let named = |why| format!("the model at {} {why}", self.endpoint.base);
        let mut attempt = 1;
        loop {
            // Counted first, so that a request that is abandoned counts too.
            executor.record_usage(Usage::one_call(0, 0));
            let why = match self.send(request.clone(), &options).await {
                Ok(response) => {
                    executor.record_usage(tokens(&response));
                    return Ok(response);
                }
                Err(Failure::Garbled) => return Err(NoAnswer::Garbled),
                Err(Failure::Rejected(why)) => return Err(NoAnswer::Rejected(named(why))),
                Err(Failure::Lasting(why)) => why,
                Err(Failure::Passing(why, Some(pause))) if pause > LONGEST_PAUSE => {
                    format!("{why}; it asks for a pause of {} s", pause.as_secs())
                }
                Err(Failure::Passing(why, _)) if attempt == MAX_ATTEMPTS => {
                    format!("{why} (tried {attempt} times)")
                }
                Err(Failure::Passing(_, pause)) => {
                    tokio::time::sleep(pause.unwrap_or(FIRST_PAUSE * 2u32.pow(attempt - 1))).await;
                    attempt += 1;
                    continue;
                }
            };
            return Err(NoAnswer::Unavailable(named(why)));
        }
    }

    fn request(&self, prompt: Prompt, toolbox: &Toolbox) -> (ChatRequest, ChatOptions) {
        let request = ChatRequest::from_user(prompt.turn).with_system(prompt.system);
        let options = ChatOptions::default().with_normalize_reasoning_content(true);
        match self.mode {
            Mode::JsonSchema => {
                let answer = JsonSpec::new("next_call", toolbox.answer_schema());
                (request, options.with_response_format(answer))
            }
            Mode::Tools => {
                let tools = toolbox.declarations().into_iter();
                let forced = options.clone().with_tool_choice(ToolChoice::Required);
                match self.endpoint.adapter {
                    // Anthropic refuses a forced call from a model that thinks first.
                    AdapterKind::Anthropic => (request.with_tools(tools), options),
                    // This API is strict unless told not to be, and then no argument is optional.
                    AdapterKind::OpenAIResp => {
                        (request.with_tools(tools.map(|tool| tool.with_strict(false))), forced)
                    }
                    _ => (request.with_tools(tools), forced),
                }
            }
        }
    }

    async fn send(
        &self,
        request: ChatRequest,
        options: &ChatOptions,
    ) -> Result<ChatResponse, Failure> {
        let sent = self.http.exec_chat(self.endpoint.target(), request, Some(options));
        match tokio::time::timeout(self.timeout, sent).await {
            Ok(Ok(response)) => Ok(response),
            Ok(Err(genai::Error::WebModelCall { webc_error, .. })) => Err(self.failure(webc_error)),
            Ok(Err(genai::Error::ChatResponseGeneration { .. })) => Err(Failure::Garbled),
            Ok(Err(other)) => Err(Failure::Lasting(format!(
                "cannot be asked: {}",
                self.shown(&other.to_string())
            ))),
            Err(_) => {
                let why = format!("did not answer within {} s", self.timeout.as_secs_f64());
                Err(Failure::Passing(why, None))
            }
        }
    }

    fn failure(&self, error: webc::Error) -> Failure {
        match error {
            webc::Error::ResponseFailedStatus { status, body, headers } => {
                let why = format!("answered {}: {}", status.as_u16(), self.shown(&body));
                match status {
                    StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                        Failure::Lasting(format!("{why}; {}", self.endpoint.key_advice()))
                    }
                    _ if status.is_server_error() || matches!(status.as_u16(), 408 | 429) => {
                        let asked = headers.get(RETRY_AFTER).and_then(|value| value.to_str().ok());
                        Failure::Passing(why, asked.and_then(|text| pause(text, Timestamp::now())))
                    }
                    // Not 400: vendors also send that for an expired key or a lack of credit.
                    _ if matches!(status.as_u16(), 413 | 422) => Failure::Rejected(why),
                    _ => Failure::Lasting(why),
                }
            }
            webc::Error::Reqwest(error) => {
                Failure::Passing(format!("cannot be reached: {}", root_cause(&error)), None)
            }
            webc::Error::ResponseFailedInvalidJson { body, .. } if body.starts_with('{') => {
                Failure::Passing("answered with JSON that is cut short".to_owned(), None)
            }
            _ => Failure::Lasting("did not answer with JSON; check its URL".to_owned()),
        }
    }

    fn shown(&self, text: &str) -> String {
        clip(&self.endpoint.without_key(text), MAX_ERROR_CHARS)
    }
}

fn tokens(response: &ChatResponse) -> Usage {
    let count = |tokens: Option<i32>| tokens.and_then(|n| n.try_into().ok()).unwrap_or(0);
    let mut usage = Usage::default();
    usage.input_tokens = count(response.usage.prompt_tokens);
    usage.output_tokens = count(response.usage.completion_tokens);
    usage
}

/// Reads a `Retry-After` header: seconds, or a date.
fn pause(retry_after: &str, now: Timestamp) -> Option<Duration> {
    if let Ok(seconds) = retry_after.parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let until = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(retry_after).ok()?;
    Some(until.duration_since(now).try_into().unwrap_or_default())
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = "2026-03-02T10:00:00Z".parse().unwrap();
        for (header, seconds) in [
            ("7", Some(7)),
            ("Mon, 02 Mar 2026 10:00:30 GMT", Some(30)),
            ("Mon, 02 Mar 2026 09:00:00 GMT", Some(0)),
            ("-1", None),
            ("NaN", None),
            ("soon", None),
        ] {
            assert_eq!(pause(header, now), seconds.map(Duration::from_secs), "{header}");
        }
    }
}
