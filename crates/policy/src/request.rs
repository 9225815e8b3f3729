//! What policy is asked about.

use tapline_device::Scene;
use tapline_model::catalog::{ArgRole, Risk};
use tapline_model::{Origin, StepPolicy, ToolCall};

/// A call or a step that is about to happen, with what is known of its circumstances.
#[derive(Debug, Clone, Default)]
pub struct Request<'a> {
    pub(crate) call: Option<&'a ToolCall>,
    pub(crate) declared: StepPolicy,
    pub(crate) origin: Origin,
    is_trusted: bool,
    pub(crate) packages: Vec<&'a str>,
    pub(crate) target_label: Option<&'a str>,
    pub(crate) is_risk_accepted: bool,
    pub(crate) scene: Option<&'a Scene>,
}

impl<'a> Request<'a> {
    /// A filled `call`, with what its step `declared` and who chose it.
    pub fn new(call: &'a ToolCall, declared: StepPolicy, origin: Origin) -> Self {
        Self { call: Some(call), declared, origin, ..Self::default() }
    }

    /// A step that is no tool call, such as a skill or a goal. Its calls are judged on their own.
    pub fn for_step(declared: StepPolicy) -> Self {
        Self { declared, ..Self::default() }
    }

    /// Gives the app in front. Call it again for an app that the call is known to lead to.
    #[must_use]
    pub fn package(mut self, package: &'a str) -> Self {
        self.packages.push(package);
        self
    }

    /// Gives the label of the element that the call's selector resolved to.
    #[must_use]
    pub fn target_label(self, label: &'a str) -> Self {
        Self { target_label: Some(label), ..self }
    }

    /// Gives the screen, which tells whether a "Send" button sends a message.
    #[must_use]
    pub fn scene(self, scene: &'a Scene) -> Self {
        Self { scene: Some(scene), ..self }
    }

    /// Leaves out the question that the preset asks because of the tool's risk. Every other ground
    /// to ask or to refuse stands.
    #[doc(hidden)]
    #[must_use]
    pub fn accepting_risk(self) -> Self {
        Self { is_risk_accepted: true, ..self }
    }

    /// Has a high-risk call that the author chose count as one of medium risk.
    #[doc(hidden)]
    #[must_use]
    pub fn trusted(self, is_trusted: bool) -> Self {
        Self { is_trusted, ..self }
    }

    /// A tool that is not in the catalog is taken for the worst.
    pub(crate) fn risk(&self) -> Risk {
        let of_call = |call: &ToolCall| call.spec().map_or(Risk::High, |t| t.risk);
        let risk = self.call.map_or(Risk::Low, of_call);
        if self.is_trusted && self.origin == Origin::Author { risk.min(Risk::Medium) } else { risk }
    }

    pub(crate) fn tool(&self) -> Option<&'a str> {
        self.call.map(|call| call.tool.as_str())
    }

    pub(crate) fn argument_for(&self, role: ArgRole) -> Option<&'a str> {
        self.call?.argument_for(role).map(|value| value.trim())
    }

    pub(crate) fn argument(&self, key: &str) -> Option<&'a str> {
        self.call?.args.get(key).map(|value| value.trim())
    }
}
