//! The loop: look, ask, act, until done, stuck or out of calls.

use std::collections::BTreeSet;
use std::fmt;

use async_trait::async_trait;
use tapline_device::Fingerprint;
use tapline_model::quoting::quote;
use tapline_model::{
    CallResult, Step, StepKind, Suspended, Task, TaskOutcome, TaskRunner, Thought, ToolCall,
    ToolExecutor, Variables,
};

use crate::client::{Client, NoAnswer};
use crate::config::CONTEXT_VARIABLE;
use crate::endpoint::Endpoint;
use crate::history;
use crate::prompt::{Prompt, Turn};
use crate::protocol::Answer;
use crate::reply::{CUT_OFF, Move, Reply, UNREADABLE};
use crate::screen::Screen;
use crate::sight::Sight;
use crate::toolbox::Toolbox;
use crate::{AgentError, Mode, ModelConfig};

const MAX_UNUSABLE_IN_A_ROW: u32 = 3;
const MAX_EARLY_DONES: u32 = 3;
/// How often one call may be made on one screen.
const MAX_REPEATS: usize = 3;
/// How often the calls and the elements shown may be halved, to fit a small context.
const MAX_HALVINGS: u32 = 4;
const MAX_UNMET_CHARS: usize = 600;

/// Reaches goals with one model. It keeps nothing between tasks, so phones can share it.
pub struct Agent {
    config: ModelConfig,
    client: Client,
}

impl Agent {
    /// An agent whose key comes from the vendor's usual environment variable, and whose context
    /// on Ollama from `OLLAMA_CONTEXT_LENGTH`.
    pub fn new(mut config: ModelConfig) -> Result<Self, AgentError> {
        config.context = std::env::var(CONTEXT_VARIABLE).ok();
        Self::with_keys(config, |variable| std::env::var(variable).ok())
    }

    /// An agent that asks `keys`, not the environment, for a variable such as `OPENAI_API_KEY`.
    pub fn with_keys(
        config: ModelConfig,
        keys: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, AgentError> {
        let client = Client::new(&config, Endpoint::new(&config, keys)?)?;
        Ok(Self { config, client })
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Agent").field("config", &self.config).finish_non_exhaustive()
    }
}

#[async_trait]
impl TaskRunner for Agent {
    async fn run(
        &self,
        task: &Task,
        executor: &mut dyn ToolExecutor,
    ) -> Result<TaskOutcome, Suspended> {
        let mut attempt = Attempt {
            agent: self,
            task,
            toolbox: Toolbox::new(task, self.config.vision),
            history: task.history.clone(),
            calls_left: task.max_actions,
            unusable_in_a_row: 0,
            early_dones: 0,
            feedback: None,
            least_halvings: 0,
        };
        loop {
            if let Some(outcome) = attempt.turn(executor).await? {
                return Ok(outcome);
            }
        }
    }
}

/// Every turn spends a call, an unusable answer or an early `done`, so the loop ends.
struct Attempt<'a> {
    agent: &'a Agent,
    task: &'a Task,
    toolbox: Toolbox,
    history: Vec<CallResult>,
    calls_left: u32,
    unusable_in_a_row: u32,
    early_dones: u32,
    /// What the model must know about its last answer.
    feedback: Option<String>,
    /// After an answer that was cut off, the next request is shorter than its own, to leave room.
    least_halvings: u32,
}

/// The task's outcome, or `None` to go on.
type Ending = Option<TaskOutcome>;

impl Attempt<'_> {
    async fn turn(&mut self, executor: &mut dyn ToolExecutor) -> Result<Ending, Suspended> {
        let sight = Sight::take(executor, self.agent.config.vision).await?;
        let (answer, screen) = self.ask(&sight, executor).await;
        let reply = match answer {
            Ok(answer) => Reply::read(&answer),
            Err(NoAnswer::Garbled) => Err(UNREADABLE.to_owned()),
            Err(NoAnswer::CutOff) => Err(CUT_OFF.to_owned()),
            Err(NoAnswer::Rejected(why) | NoAnswer::TooLong(why)) => return Ok(self.fail(why)),
            Err(NoAnswer::Unavailable(why)) => {
                return Ok(Some(TaskOutcome::unavailable(&self.task.id, why)));
            }
        };
        if reply.as_ref().is_ok_and(|reply| reply.has_more) {
            self.feedback =
                Some("Your last answer had several calls. Only the first was made.".into());
        }
        match reply.and_then(|reply| reply.into_move(&self.toolbox, screen.as_ref(), &sight)) {
            Ok(Move::Call(call, thought)) => self.act(call, thought, &sight, executor).await,
            Ok(Move::Done(summary)) => self.finish(summary, executor).await,
            Ok(Move::GiveUp(reason)) => Ok(self.fail(format!("the model gave up: {reason}"))),
            Err(why) => Ok(self.reject(&why)),
        }
    }

    /// Asks for the next call, with less and less while the server finds the request too long.
    /// The answer's numbers are those of the screen that comes with it.
    async fn ask<'s>(
        &mut self,
        sight: &'s Sight,
        executor: &mut dyn ToolExecutor,
    ) -> (Result<Answer, NoAnswer>, Option<Screen<'s>>) {
        let feedback = self.feedback.take();
        let (mut refused_length, mut refusal) = (usize::MAX, String::new());
        for halvings in self.least_halvings..=MAX_HALVINGS {
            let screen =
                sight.scene.as_ref().map(|scene| Screen::new(scene, &self.task.goal, halvings));
            let turn = Turn {
                history: &self.history,
                sight,
                screen: screen.as_ref().map_err(|why| why.as_str()),
                calls_left: self.calls_left,
                feedback: feedback.as_deref(),
                halvings,
            };
            let prompt = Prompt::new(self.task, &self.toolbox, self.agent.config.mode, &turn);
            if prompt.turn.len() >= refused_length {
                continue;
            }
            match self.agent.client.ask(&prompt, &self.toolbox, executor).await {
                Err(NoAnswer::TooLong(why)) => (refused_length, refusal) = (prompt.turn.len(), why),
                Err(NoAnswer::CutOff) => {
                    self.least_halvings = (halvings + 1).min(MAX_HALVINGS);
                    return (Err(NoAnswer::CutOff), None);
                }
                answer => return (answer, screen.ok()),
            }
        }
        (Err(NoAnswer::TooLong(refusal)), None)
    }

    async fn act(
        &mut self,
        call: ToolCall,
        thought: Thought,
        sight: &Sight,
        executor: &mut dyn ToolExecutor,
    ) -> Result<Ending, Suspended> {
        if self.calls_left == 0 {
            let made = self.history.iter().filter(|result| result.interrupt.is_none()).count();
            return Ok(self.fail(format!("`max_actions` ran out after {made} calls")));
        }
        let screen = sight.scene.as_ref().ok().map(|scene| scene.fingerprint(&BTreeSet::new()));
        if let Some(objection) = self.objection(&call, screen) {
            return Ok(self.reject(&format!("{} {objection}", history::call(&call, sight))));
        }
        let step = Step::new(format!("call-{}", self.history.len() + 1), StepKind::Tool(call));
        let mut result = executor.execute_with(&step, &Variables::new(), thought).await?;
        // Repeats are judged by the screen that the model chose from.
        result.screen = screen;
        self.history.push(result);
        self.calls_left -= 1;
        self.unusable_in_a_row = 0;
        self.least_halvings = 0;
        Ok(None)
    }

    /// Why `call` must not be made again, if so.
    fn objection(&self, call: &ToolCall, screen: Option<Fingerprint>) -> Option<&'static str> {
        let is_same =
            |made: &&CallResult| made.call.tool == call.tool && made.call.args == call.args;
        let last_action =
            self.history.iter().rfind(|made| made.delivered && made.interrupt.is_none());
        let may_have_worked_unseen = last_action
            .filter(is_same)
            .is_some_and(|made| !made.success && (made.guarded || made.screen == screen));
        let repeats = self.history.iter().filter(is_same).filter(|made| made.screen == screen);
        // The screens of an app that only draws all have the same elements.
        let is_by_picture = self.agent.config.vision && call.tapped_point().is_some();
        if may_have_worked_unseen {
            Some("has just reached the phone, and must not be repeated")
        } else if repeats.count() >= MAX_REPEATS && !is_by_picture {
            Some("was already tried on this same screen, which is going in circles")
        } else {
            None
        }
    }

    async fn finish(
        &mut self,
        summary: String,
        executor: &mut dyn ToolExecutor,
    ) -> Result<Ending, Suspended> {
        let Some(unmet) = executor.unmet_expectation().await? else {
            return Ok(Some(TaskOutcome::completed(&self.task.id, summary)));
        };
        self.early_dones += 1;
        if self.early_dones == MAX_EARLY_DONES || self.calls_left == 0 {
            return Ok(self.fail(format!("the model said that it was done, but: {unmet}")));
        }
        let unmet = quote(&unmet, MAX_UNMET_CHARS);
        self.feedback = Some(format!("You called done, but the goal is not reached: {unmet}"));
        Ok(None)
    }

    fn reject(&mut self, why: &str) -> Ending {
        self.unusable_in_a_row += 1;
        if self.unusable_in_a_row == MAX_UNUSABLE_IN_A_ROW {
            let count = MAX_UNUSABLE_IN_A_ROW;
            let hint = if why == UNREADABLE && self.agent.config.mode == Mode::Tools {
                "; if it cannot call tools, use the json-schema mode (--model-mode json-schema)"
            } else {
                ""
            };
            return self.fail(format!(
                "the model gave {count} unusable answers in a row; of the last, {why}{hint}"
            ));
        }
        self.feedback = Some(format!("Your last answer was not used: {why}."));
        None
    }

    fn fail(&self, reason: String) -> Ending {
        Some(TaskOutcome::failed(&self.task.id, reason))
    }
}
