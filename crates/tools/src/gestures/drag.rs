//! Holding one element or point, and moving it to another.

use std::time::Duration;

use tapline_device::{Action, Point, Role, Selector};

use super::{check_points, on_display, touched_at};
use crate::aim::{Aim, ready};
use crate::arguments::Arguments;
use crate::catalog::CallCheck;
use crate::machine::Machine;
use crate::{Move, Stall, View};

pub(super) fn has_both_ends(call: &mut CallCheck<'_>) {
    let has_source = call.has_selector("source_");
    let has_destination = call.has_selector("destination_");
    let has_points = check_points(call);
    if has_points && (has_source || has_destination) {
        call.refuse("takes points or selectors, not both");
    } else if !(has_points || has_source && has_destination) {
        call.needs("both a `source_` and a `destination_` selector, or four coordinates");
    }
}

pub(super) struct Drag {
    points: Option<(Point, Point)>,
    source: Selector,
    destination: Selector,
    hold: Duration,
    duration: Duration,
    aim: Aim,
}

impl Drag {
    pub(super) fn new(args: Arguments<'_>) -> Self {
        Self {
            points: args.points(),
            source: args.selector("source_"),
            destination: args.selector("destination_"),
            hold: args.duration("hold_ms"),
            duration: args.duration("duration_ms"),
            aim: Aim::default(),
        }
    }
}

impl Machine for Drag {
    fn next<'a>(&mut self, view: &View<'a>) -> Result<Move<'a>, Stall> {
        let scene = view.screen()?;
        let (from, to, target) = if let Some((from, to)) = self.points {
            on_display(scene, from).and(on_display(scene, to))?;
            (from, to, touched_at(scene, from))
        } else {
            let source = ready!(self.aim.find(&self.source, Role::Any, view)).element;
            let destination = ready!(self.aim.find(&self.destination, Role::Any, view)).element;
            (
                ready!(self.aim.touch(source, view)),
                ready!(self.aim.touch(destination, view)),
                Some(source),
            )
        };
        if from == to {
            return Err(Stall::Failed(format!(
                "the source and the destination are both at {from}"
            )));
        }
        let action = Action::Drag { from, to, hold: self.hold, duration: self.duration };
        Ok(Move::Act { action, target, detail: format!("dragged from {from} to {to}") })
    }
}
