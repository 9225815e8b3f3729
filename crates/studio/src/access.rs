//! Who gets in. Every request passes [`guard`] before any handler.

mod addresses;

use std::collections::HashMap;
use std::sync::Mutex;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use sha2::{Digest, Sha256};

pub(crate) use self::addresses::Addresses;
pub use self::addresses::PublicUrl;
use crate::error::{ApiError, Code};
use crate::invites::{Invites, check_name, new_token};
use crate::state::{Studio, locked};

/// All that an invitee may ask. A route that is not here is the owner's alone.
const OPEN_TO_INVITEES: &[(&str, &str)] = &[
    ("GET", "/api/me"),
    ("GET", "/api/events"),
    ("GET", "/api/inbox"),
    ("GET", "/api/inbox/runs/{id}/screen"),
    ("GET", "/api/inbox/runs/{id}/outcome"),
    ("GET", "/api/inbox/batches/{id}"),
    ("GET", "/api/inbox/batches/{id}/outcome"),
    ("POST", "/api/inbox/batches/{id}/approve"),
    ("POST", "/api/runs/{id}/approve"),
    ("POST", "/api/runs/{id}/deny"),
    ("POST", "/api/runs/{id}/answer"),
    ("POST", "/api/runs/{id}/resolve"),
    ("POST", "/api/runs/{id}/proceed"),
];

/// What every reply has, unless its handler has set that header.
const HEADERS: &[(&str, &str)] = &[
    (
        "content-security-policy",
        "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; \
         form-action 'self'; frame-ancestors 'none'",
    ),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

const INVITEE_COOKIE_SECONDS: u32 = 30 * 24 * 3600;

pub(crate) struct Access {
    /// Comparing hashes takes no longer for a guess that is nearly right.
    owner_hash: [u8; 32],
    addresses: Addresses,
    invites: Invites,
    /// Each unused ticket's hash, with the token that it stands for.
    tickets: Mutex<HashMap<[u8; 32], String>>,
}

/// Who has sent a request. Handlers take it as an `Extension`.
#[derive(Clone)]
pub(crate) enum Person {
    Owner,
    Invitee { name: String, token: String },
}

impl Access {
    pub(crate) fn new(token: &str, addresses: Addresses, invites: Invites) -> Self {
        Self {
            owner_hash: Sha256::digest(token).into(),
            addresses,
            invites,
            tickets: Mutex::default(),
        }
    }

    /// What can stand for `token` in a link, once.
    pub(crate) fn ticket_for(&self, token: &str) -> String {
        let ticket = new_token();
        locked(&self.tickets).insert(Sha256::digest(&ticket).into(), token.to_owned());
        ticket
    }

    /// Refuses an invitee whose link has been revoked since their request arrived.
    pub(crate) fn check_still_in(&self, person: &Person) -> Result<(), ApiError> {
        match person {
            Person::Owner => Ok(()),
            Person::Invitee { token, .. } => self.person_with(token).map(drop).ok_or_else(no_token),
        }
    }

    fn person_with(&self, token: &str) -> Option<Person> {
        if Sha256::digest(token)[..] == self.owner_hash {
            return Some(Person::Owner);
        }
        let name = self.invites.find(token)?.name;
        Some(Person::Invitee { name, token: token.to_owned() })
    }

    fn person_of(&self, headers: &HeaderMap) -> Option<Person> {
        // A proxy may ask for a password of its own, which is no token.
        let authorization = headers.get(header::AUTHORIZATION).and_then(|it| it.to_str().ok());
        if let Some((scheme, token)) = authorization.and_then(|it| it.split_once(' '))
            && scheme.eq_ignore_ascii_case("bearer")
        {
            return self.person_with(token.trim());
        }
        let prefix = format!("{}=", self.cookie_name());
        let lines = headers.get_all(header::COOKIE).iter().filter_map(|it| it.to_str().ok());
        let cookies = lines.flat_map(|line| line.split(';'));
        cookies.filter_map(|it| it.trim().strip_prefix(&prefix)).find_map(|it| self.person_with(it))
    }

    /// Browsers share cookies among a host's ports, so each Studio names its own.
    fn cookie_name(&self) -> String {
        format!("tapline-studio-{}", self.addresses.port)
    }

    /// Moves the token of a link into a cookie, out of the address bar and of scripts' reach.
    fn welcome(&self, token: &str, headers: &HeaderMap) -> Option<Response> {
        let redeemed = locked(&self.tickets).remove(&Sha256::digest(token)[..]);
        let token = redeemed.as_deref().unwrap_or(token);
        let mut cookie =
            format!("{}={token}; Path=/; HttpOnly; SameSite=Strict", self.cookie_name());
        if self.addresses.is_behind_tls(headers) {
            cookie += "; Secure";
        }
        let page = match self.person_with(token)? {
            Person::Owner => "/",
            Person::Invitee { .. } => {
                cookie += &format!("; Max-Age={INVITEE_COOKIE_SECONDS}");
                "/#/inbox"
            }
        };
        Some(([(header::SET_COOKIE, cookie)], Redirect::to(page)).into_response())
    }

    async fn admit(&self, mut request: Request, next: Next) -> Result<Response, ApiError> {
        self.addresses.check(request.headers())?;
        let method =
            if request.method() == Method::HEAD { "GET" } else { request.method().as_str() };
        // The pages' own files hold no data.
        if method == "GET" && !request.uri().path().starts_with("/api/") {
            let Some(token) = token_of_link(&request) else { return Ok(next.run(request).await) };
            return Ok(match self.welcome(token, request.headers()) {
                Some(welcome) => welcome,
                None => (StatusCode::UNAUTHORIZED, next.run(request).await).into_response(),
            });
        }

        // An image or a link sends no Origin, and a page on another port gets the cookie sent.
        let site = request.headers().get("sec-fetch-site");
        if site.is_some_and(|site| site != "same-origin" && site != "none") {
            return Err(ApiError::new(Code::Forbidden, "another site has made this request"));
        }
        let person = self.person_of(request.headers()).ok_or_else(no_token)?;
        if !matches!(person, Person::Owner) && !is_open_to_invitees(method, request.uri().path()) {
            return Err(ApiError::new(Code::Forbidden, "an invite is for the inbox only"));
        }
        request.extensions_mut().insert(person);
        Ok(next.run(request).await)
    }
}

impl Studio {
    /// The name under which a decision is recorded. Only the owner, who could as well use
    /// `tapline approve --by`, may give another.
    pub(crate) fn name_of(&self, person: &Person, by: Option<String>) -> Result<String, ApiError> {
        self.access.check_still_in(person)?;
        match (person, by) {
            (Person::Invitee { name, .. }, _) => Ok(name.clone()),
            (Person::Owner, None) => Ok(self.owner.clone()),
            (Person::Owner, Some(by)) => {
                check_name(&by).map_err(|rule| ApiError::new(Code::BadRequest, rule))?;
                Ok(by)
            }
        }
    }
}

pub(crate) async fn guard(State(studio): State<Studio>, request: Request, next: Next) -> Response {
    let mut response = studio.access.admit(request, next).await.into_response();
    for (name, value) in HEADERS {
        let name = HeaderName::from_static(name);
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

pub(crate) fn is_open_to_invitees(method: &str, path: &str) -> bool {
    let fits = |route: &str| {
        let mut given = path.split('/');
        let fits_next = |wanted| given.next().is_some_and(|it| wanted == "{id}" || wanted == it);
        route.split('/').all(fits_next) && given.next().is_none()
    };
    OPEN_TO_INVITEES.iter().any(|(open, route)| *open == method && fits(route))
}

fn token_of_link(request: &Request) -> Option<&str> {
    let query = request.uri().query().filter(|_| request.uri().path() == "/")?;
    query.split('&').find_map(|pair| pair.strip_prefix("token="))
}

fn no_token() -> ApiError {
    let message = "the token is missing, wrong or revoked; open the link that Studio printed";
    ApiError::new(Code::Unauthorized, message)
}
