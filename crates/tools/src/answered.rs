//! A call that is one action, whose answer is all that there is to check.

use tapline_device::Action;

use crate::machine::Machine;
use crate::{Delivered, Move, Output, Stall, View};

/// Makes a call's output of what the phone answered.
type Reader = fn(&str, &View<'_>) -> Result<Output, Stall>;

/// Its action must not depend on the screen.
pub(crate) struct Answered {
    action: Action,
    detail: String,
    read: Reader,
    may_be_redone: bool,
}

impl Answered {
    /// An action that only sets a state. Whatever it answers is noted in the result.
    pub(crate) fn new(detail: impl Into<String>, action: Action) -> Box<Self> {
        let read: Reader = |answer, _| Ok(Output::saying(in_one_line(answer)));
        Box::new(Self { action, detail: detail.into(), read, may_be_redone: true })
    }

    pub(crate) fn read_by(mut self: Box<Self>, read: Reader) -> Box<Self> {
        self.read = read;
        self
    }

    /// Says that doing it twice is not the same as doing it once.
    pub(crate) fn once(mut self: Box<Self>) -> Box<Self> {
        self.may_be_redone = false;
        self
    }
}

pub(crate) fn in_one_line(answer: &str) -> String {
    answer.trim().lines().collect::<Vec<_>>().join("; ")
}

impl Machine for Answered {
    fn next<'a>(&mut self, _: &View<'a>) -> Result<Move<'a>, Stall> {
        Ok(Move::act(self.action.clone(), &self.detail))
    }

    fn check(&self, delivered: &Delivered<'_>, view: &View<'_>) -> Result<Output, Stall> {
        let reply = delivered.reply;
        if reply.status != 0 {
            let said = view.censored_output(reply.output.trim_end_matches(['\r', '\n']));
            let status = reply.status;
            return Err(Stall::Failed(format!("the command exited with status {status}: {said}")));
        }
        let mut output = (self.read)(&reply.output, view)?;
        output.is_value_lost = reply.is_lost && output.value.take().is_some();
        Ok(output)
    }

    fn foreseen_action(&self) -> Option<Action> {
        Some(self.action.clone())
    }

    fn only_sets_state(&self) -> bool {
        self.may_be_redone
    }

    fn depends_on_screen(&self) -> bool {
        false
    }
}
