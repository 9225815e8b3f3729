//! Asking policy, and through it a person.

use std::hash::{DefaultHasher, Hash, Hasher};

use tapline_device::{Element, Scene, Suggester, text};
use tapline_model::{
    EventKind, Origin, Step, StepKind, Target, Variables, WaitReason, Waiting, WorkflowClass,
    catalog, template,
};
use tapline_policy::{REDACTED, Request, Verdict, is_sensitive};
use tapline_tools::Tool;

use super::gate::{Call, label_of};
use super::{Break, Drive, Halt};
use crate::state::{Approval, Subject};

/// How many of a control's labels policy reads when a model or a client chose it.
const LABELS_JUDGED: usize = 8;

impl Drive<'_> {
    /// Lets a call through, or says why not. With `may_ask` false, only a deny or a block stops it.
    /// Returns whether the call is guarded: marked, irreversible or of a sensitive class.
    pub(super) fn admit(
        &mut self,
        call: Call<'_>,
        tool: &Tool,
        scene: Option<&Scene>,
        target: Option<Element<'_>>,
        may_ask: bool,
    ) -> Result<bool, Break> {
        let label = target.map(label_of);
        // Whoever is not the author could aim at a harmless part of a button that says "Pay".
        let control = target
            .filter(|t| call.origin != Origin::Author && !t.is_editable())
            .and_then(Element::control);
        let parts =
            control.into_iter().filter(|control| !control.scrollable).flat_map(Element::subtree);
        let others = parts
            .filter(|part| part.is_labelled() && part.control() == control)
            .map(|part| part.node().label());
        let judged =
            label.into_iter().chain(others.take(LABELS_JUDGED)).collect::<Vec<_>>().join("\n");

        let mut request =
            Request::new(call.tool_call, call.step.policy, call.origin).target_label(&judged);
        if let Some(scene) = scene {
            request = request.package(scene.package()).scene(scene);
        } else if self.policy.needs_package() && tool.depends_on_screen() {
            return Err(Break::on_screen(
                "policy has rules by package, but the app in front is unknown",
                "",
            ));
        }
        let ruling = self.policy.judge(&request);
        let masked = self.privacy.call(call.tool_call);
        match ruling.verdict {
            Verdict::Allow => {}
            Verdict::Ask if !may_ask => {}
            Verdict::Ask => {
                let on_screen = scene.filter(|_| tool.depends_on_screen());
                let label = label
                    .filter(|_| on_screen.is_some())
                    .map(|label| self.privacy.secrets.mask(label));
                let package = on_screen.map(|scene| scene.package().to_owned());
                let subject = Subject {
                    call: Some(masked.clone()),
                    package,
                    label: label.as_deref().map(digest),
                };
                let mut waiting = self.question(
                    call.step,
                    call.scope,
                    format!("{masked}: {}", ruling.reason),
                    scene,
                );
                waiting.target = label.map(|label| self.privacy.text(&label));
                waiting.call = Some(masked);
                self.ask(subject, waiting)?;
            }
            _ => return Err(Break::refuse(format!("policy forbids it: {}", ruling.reason))),
        }
        let is_sensitive = ruling.verdict == Verdict::Ask
            && ruling.class.is_some_and(|class| class != WorkflowClass::General);
        Ok(is_sensitive || call.is_marked || call.tool_call.irreversible || call.step.policy.asks())
    }

    /// A step that is no tool call is approved as a whole, before it begins.
    pub(super) async fn admit_step(&mut self, step: &Step, scope: &Variables) -> Result<(), Break> {
        self.check_not_denied()?;
        let ruling = self.policy.judge(&Request::for_step(step.policy));
        match ruling.verdict {
            Verdict::Allow => return Ok(()),
            Verdict::Ask => {}
            _ => return Err(Break::refuse(format!("policy forbids it: {}", ruling.reason))),
        }
        let fill =
            |text: &str| template::fill_known(text, scope).unwrap_or_else(|_| text.to_owned());
        let what = match &step.kind {
            StepKind::Goal(goal) => format!("goal \"{}\"", fill(&goal.goal)),
            StepKind::Skill(call) => {
                let args =
                    call.args.iter().map(|(name, value)| format!(" {name}=\"{}\"", fill(value)));
                format!("skill {}{}", call.skill_id, args.collect::<String>())
            }
            other => format!("{} step", other.name()),
        };
        let scene = self.look().await?.ok();
        let subject = Subject {
            package: scene.as_ref().map(|scene| scene.package().to_owned()),
            ..Subject::default()
        };
        let waiting =
            self.question(step, scope, format!("{what}: {}", ruling.reason), scene.as_deref());
        self.ask(subject, waiting)?;
        self.journal.state.visit.own.approval = None;
        Ok(())
    }

    fn question(
        &self,
        step: &Step,
        scope: &Variables,
        message: String,
        scene: Option<&Scene>,
    ) -> Waiting {
        let mut waiting = self.waiting(WaitReason::Approval, &message, scene);
        waiting.require = step.require.as_ref().map(|require| self.describe(require, scope));
        waiting
    }

    pub(super) fn waiting(
        &self,
        reason: WaitReason,
        message: &str,
        scene: Option<&Scene>,
    ) -> Waiting {
        let step_id = self.journal.run.current_step_id.clone().unwrap_or_default();
        let mut waiting = Waiting::new(
            reason,
            step_id,
            self.privacy.secrets.mask(message),
            self.journal.clock.now(),
        );
        waiting.package = scene.map(|scene| scene.package().to_owned());
        waiting.screen = match self.privacy.blindness() {
            Some(why) => vec![why],
            None => scene.map(|scene| self.privacy.scene(scene).labels()).unwrap_or_default(),
        };
        waiting
    }

    fn ask(&mut self, subject: Subject, waiting: Waiting) -> Result<(), Halt> {
        let granted = Some(Approval { subject: subject.clone(), granted: Some(true) });
        if self.journal.state.visit.flight().approval == granted {
            return Ok(());
        } else if let Some(approver) = &self.runner.approver {
            self.journal.note_by(
                Some(approver),
                EventKind::Approved,
                format!("approved: {}", waiting.message),
            );
            self.journal.state.visit.flight().approval = granted;
            return Ok(());
        }
        self.journal.state.visit.flight().approval = Some(Approval { subject, granted: None });
        Err(Halt::Waiting(Box::new(waiting)))
    }

    pub(super) fn was_denied(&mut self) -> bool {
        self.journal
            .state
            .visit
            .flight()
            .approval
            .as_ref()
            .is_some_and(|approval| approval.granted == Some(false))
    }

    pub(super) fn check_not_denied(&mut self) -> Result<(), Break> {
        if !self.was_denied() {
            return Ok(());
        }
        let denial = self.journal.run.events.iter().rfind(|event| event.kind == EventKind::Denied);
        Err(Break::refuse(format!(
            "denied by {}",
            denial.and_then(|event| event.by.as_deref()).unwrap_or("a person")
        )))
    }

    /// The target as it is journaled. What no author wrote gets a selector, so it can be recorded.
    pub(super) fn target_of(&self, call: Call<'_>, element: Option<Element<'_>>) -> Option<Target> {
        let element = element?;
        let label = self.privacy.secrets.mask(label_of(element));
        let is_withheld = is_sensitive(&label) || !self.privacy.forgotten.is_empty();
        let mut target = Target::new(if is_withheld { REDACTED } else { &label }, element.bounds);

        let tool = call.tool_call.tool.as_str();
        let takes_selector = catalog::find(tool).is_some_and(|spec| !spec.selectors.is_empty())
            || tool == "tap_point";
        if call.origin != Origin::Author
            && takes_selector
            && !call.tool_call.args.contains_key("start_x")
        {
            let masked = self.privacy.secrets.mask_scene(element.scene());
            let is_quotable = |label: &str| {
                !is_sensitive(label) && template::placeholders(label).next().is_none()
            };
            let suggester = Suggester::new(&masked).quoting_only(is_quotable);
            let element = masked.elements().nth(element.position())?;
            let selector = match tool {
                "read_text" => suggester.selector_for_any_label(element),
                // A row is better known by its label than by its place.
                "tap" | "tap_point" | "long_press" | "double_tap" => {
                    let caption = element
                        .subtree()
                        .find(|part| part.is_labelled() && part.control() == element.control());
                    suggester
                        .selector_for(caption.filter(|_| !element.checkable).unwrap_or(element))
                }
                _ => suggester.selector_for(element),
            };
            target.selector =
                selector.fields().map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
        }
        Some(target)
    }
}

/// Should a later release hash otherwise, the only harm is that a person is asked once more.
fn digest(label: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text::fold(label).hash(&mut hasher);
    hasher.finish()
}
