//! Tools that wait for the screen.

mod element;

use std::time::Duration;

use tapline_device::text::Phrase;
use tapline_device::{App, Fingerprint, text};

use self::element::{ForElement, ForElementGone};
use crate::arguments::Arguments;
use crate::catalog::common::{
    ANY, ArgKind, ArgRole, ArgSpec, CallCheck, Low, QUERY, ToolSpec, Trait, arg, timeout,
};
use crate::machine::Machine;
use crate::patience::{MAX_WAIT, REQUIRED, WITHIN};
use crate::{Move, Output, Stall, View};

pub(crate) const TOOLS: &[ToolSpec] = &[
    ToolSpec::phone("wait_for_ui", Low, "Waits until some label holds a text.", |args| {
        Box::new(ForText::new(args))
    })
    .args(&[label("text", "The text to wait for.").required(), WAIT])
    .portable(),
    ToolSpec::phone("wait_for_element", Low, "Waits until some element matches.", |args| {
        Box::new(ForElement::new(args))
    })
    .selectors(&[QUERY])
    .args(&[WAIT, WITHIN, REQUIRED])
    .traits(&[Trait::SeeksUnseen, Trait::Occasional])
    .portable(),
    ToolSpec::phone("wait_for_element_gone", Low, "Waits until no element matches.", |args| {
        Box::new(ForElementGone::new(args))
    })
    .selectors(&[QUERY])
    .args(&[
        WAIT,
        WITHIN,
        REQUIRED,
        arg("stable_ms", ArgKind::within(0, 5_000), "How long nothing may match.")
            .default("0")
            .role(ArgRole::Tuning)
            .added(),
    ])
    .traits(&[Trait::SeeksSeveral, Trait::Occasional])
    .portable(),
    ToolSpec::phone(
        "wait_for_app",
        Low,
        "Waits until an app is in front; either argument suffices.",
        |args| Box::new(ForApp::new(args)),
    )
    .args(&[label("package", "Its package."), label("label", "Part of its label."), WAIT])
    .rule(names_an_app)
    .traits(&[Trait::Occasional])
    .portable(),
    ToolSpec::phone(
        "wait_for_idle",
        Low,
        "Waits until the screen stays the same for a while.",
        |args| Box::new(ForIdle::new(args)),
    )
    .args(&[
        arg("stable_ms", ArgKind::within(0, 5_000), "How long it must stay the same.")
            .default("500")
            .role(ArgRole::Tuning)
            .never_blank(),
        timeout(ArgKind::within(100, 15_000), "When to give up; not below `stable_ms`.")
            .default("5000"),
        arg("include_bounds", ArgKind::Boolean, "Whether movement counts as change.")
            .default("false")
            .role(ArgRole::Tuning)
            .never_blank(),
        MAX_WAIT,
        REQUIRED,
    ])
    .rule(can_become_idle)
    .traits(&[Trait::RestartsWaits, Trait::Occasional])
    .portable(),
];

const WAIT: ArgSpec =
    timeout(ArgKind::clamped(ANY, 250, 30_000), "When to give up.").default("5000");

const fn label(name: &'static str, summary: &'static str) -> ArgSpec {
    arg(name, ArgKind::Text, summary).role(ArgRole::Label)
}

fn names_an_app(call: &mut CallCheck<'_>) {
    if !call.is_given("package") && !call.is_given("label") {
        call.needs("`package` or `label`");
    }
}

fn can_become_idle(call: &mut CallCheck<'_>) {
    if let (Some(stable), Some(timeout)) = (call.integer("stable_ms"), call.integer("timeout_ms"))
        && timeout < stable
        && !call.is_given(MAX_WAIT.name)
    {
        call.refuse(&format!("has `timeout_ms` {timeout}, which is below `stable_ms` {stable}"));
    }
}

/// Whether what a wait is for has to happen.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    Required,
    /// The call's value tells whether it did.
    Optional,
}

impl Need {
    fn of(args: Arguments<'_>) -> Self {
        if args.is(REQUIRED.name, "false") { Self::Optional } else { Self::Required }
    }

    fn met<'a>(self, detail: String) -> Move<'a> {
        Move::finished(match self {
            Self::Required => Output::saying(detail),
            Self::Optional => Output::saying(detail).with_value(true),
        })
    }

    /// The end of an optional wait whose time is up.
    fn missed<'a>(why: String) -> Move<'a> {
        Move::finished(Output::saying(why).with_value(false))
    }
}

struct ForText {
    sought: String,
    phrase: Phrase,
}

impl ForText {
    fn new(args: Arguments<'_>) -> Self {
        Self { sought: args.text("text"), phrase: args.phrase("text") }
    }
}

impl Machine for ForText {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let Self { sought, phrase } = self;
        if view.screen()?.shows(phrase) {
            return Ok(Move::finished(Output::saying(format!("the screen shows \"{sought}\""))));
        }
        Err(Stall::NotReady {
            why: format!(
                "the screen does not show \"{sought}\"{}",
                view.screen()?.hint_for_missing(sought)
            ),
            sought: sought.clone(),
        })
    }
}

struct ForApp {
    package: Option<String>,
    label: Option<String>,
}

impl ForApp {
    fn new(args: Arguments<'_>) -> Self {
        Self { package: args.optional("package"), label: args.optional("label") }
    }
}

impl Machine for ForApp {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let scene = view.screen()?;
        let front = scene.package();
        let mut is_there =
            self.package.as_ref().is_some_and(|package| package.eq_ignore_ascii_case(front));
        let mut advice = "";
        if let (false, Some(label)) = (is_there, &self.label) {
            let app = view.installed_apps()?.iter().find(|app| app.package == front).cloned();
            if app.as_ref().is_none_or(|app| app.label.is_none()) {
                advice = "; this phone does not tell its apps' labels, so `package` is surer";
            }
            let title = scene.foreground().window_title.as_ref();
            is_there = app.unwrap_or_else(|| App::new(front)).answers_to(label)
                || title.is_some_and(|title| text::fold(title) == text::fold(label));
        }
        if is_there {
            return Ok(Move::finished(Output::saying(format!("{front} is in front"))));
        }
        let sought: Vec<_> = self.package.iter().chain(&self.label).map(String::as_str).collect();
        Err(Stall::not_ready(format!("{front} is in front, not {}{advice}", sought.join(" or "))))
    }
}

struct ForIdle {
    stable: Duration,
    include_bounds: bool,
    max_wait: Option<Duration>,
    need: Need,
    /// The screen as last seen, and since when it has been so.
    seen: Option<(Fingerprint, Duration)>,
}

impl ForIdle {
    fn new(args: Arguments<'_>) -> Self {
        Self {
            stable: args.duration("stable_ms"),
            include_bounds: args.is("include_bounds", "true"),
            max_wait: args.optional_duration(MAX_WAIT.name),
            need: Need::of(args),
            seen: None,
        }
    }
}

impl Machine for ForIdle {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let scene = view.screen()?;
        // Not the view's digest, which leaves out whatever keeps changing.
        let now = if self.include_bounds {
            scene.fingerprint(&Default::default())
        } else {
            scene.content_fingerprint()
        };
        let since = match self.seen {
            None if !self.stable.is_zero() => {
                self.seen = Some((now, Duration::ZERO));
                return Err(Stall::NeedsSecondLook);
            }
            Some((seen, since)) if seen == now => since,
            _ => view.waited,
        };
        self.seen = Some((now, since));
        let stable_ms = self.stable.as_millis();
        if view.waited.saturating_sub(since) >= self.stable {
            return Ok(self.need.met(format!("the screen stayed the same for {stable_ms} ms")));
        }
        let why = format!("the screen did not stay the same for {stable_ms} ms");
        let left = self.max_wait.map(|max_wait| max_wait.saturating_sub(view.waited));
        let is_late = left.map_or(view.is_last, |left| left.is_zero());
        match left {
            _ if is_late && self.need == Need::Optional => Ok(Need::missed(why)),
            Some(left) => Err(Stall::Waiting { why, sought: String::new(), left }),
            None => Err(Stall::not_ready(why)),
        }
    }
}
