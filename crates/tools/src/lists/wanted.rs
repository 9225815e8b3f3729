//! What `read_list` is to collect, and what it has collected.

use std::collections::HashSet;

use tapline_device::{Element, Scene, Selector};

use super::anchors::Anchors;
use super::axis::{Axis, is_page_holder, is_strip};
use super::is_list;
use super::loading::Signs;
use super::pages::{Page, Step};
use super::records::Records;
use crate::{Output, Stall, View};

/// The labels that a call asks for.
pub(super) struct Wanted<'a> {
    pub(super) labels: Vec<Element<'a>>,
    positions: HashSet<usize>,
}

impl<'a> Wanted<'a> {
    pub(super) fn new(labels: Vec<Element<'a>>) -> Self {
        Self { positions: labels.iter().map(|label| label.position()).collect(), labels }
    }

    pub(super) fn count_in(&self, holder: Element<'a>) -> usize {
        holder.subtree().skip(1).filter(|inner| self.positions.contains(&inner.position())).count()
    }

    /// Leaves out the tabs or chips in a strip above the other labels. They head the list.
    pub(super) fn without_tabs(self, scene: &'a Scene) -> Self {
        let is_tabs = |strip: &Element<'a>| {
            let is_in_a_list = strip.lineage().skip(1).any(|it| is_list(it) && !is_page_holder(it));
            let rows = self.labels.iter().filter(|it| it.area().top >= strip.bounds.bottom).count();
            let has_chosen_tab = strip.subtree().any(|tab| tab.selected);
            !is_in_a_list && rows > 0 && (has_chosen_tab || rows > self.count_in(*strip))
        };
        let strips = scene.elements().filter(|it| is_list(*it) && is_strip(*it));
        let strips: Vec<_> = strips.filter(is_tabs).collect();
        let is_tab = |label: &Element<'a>| strips.iter().any(|strip| strip.holds(*label));
        Self::new(self.labels.into_iter().filter(|label| !is_tab(label)).collect())
    }

    pub(super) fn page(&self, list: Element<'a>, axis: Axis, view: &View<'_>) -> Page {
        let captions = Signs::of(list, axis).captions();
        let rows = list.subtree().skip(1).filter(|row| !captions.contains(row));
        Page::new(list, axis, rows, |label| {
            let is_wanted = self.positions.contains(&label.position());
            is_wanted.then(|| view.censored_label(label.label()))
        })
    }
}

/// What has been read so far.
pub(super) enum Reading {
    /// The texts of the labels that a selector matches.
    Texts(Box<Selector>, Vec<String>, Anchors),
    Records(Records),
}

impl Reading {
    pub(super) fn wanted<'a>(&self, scene: &'a Scene) -> Result<Wanted<'a>, Stall> {
        let labels = match self {
            Self::Texts(selector, ..) => {
                let found = selector.find_every(scene);
                let found = found.map_err(|error| Stall::unresolved(selector, &error))?;
                found.iter().map(|found| found.element).filter(|it| it.is_labelled()).collect()
            }
            Self::Records(records) => {
                records.fields.find(scene)?.iter().map(|found| found.label).collect()
            }
        };
        Ok(Wanted::new(labels))
    }

    /// Adds what is new on a `page` of `list`. No `step` has led to the first page.
    pub(super) fn add(
        &mut self,
        list: Element<'_>,
        axis: Axis,
        page: &Page,
        step: Option<Step<'_>>,
        view: &View<'_>,
    ) -> Result<(), Stall> {
        match self {
            Self::Texts(selector, texts, anchors) => {
                if step.is_some_and(|step| page.has_lost_its_matches(step)) {
                    return Err(missed_rows(selector, "stopped matching as the list scrolled"));
                }
                anchors.add(selector, list, axis, step.map_or(0, |step| step.shift));
                texts.extend(page.new_texts(step));
            }
            Self::Records(records) => {
                let in_rows = page.wanted_positions(step);
                let mut matches = records.fields.find(list.scene())?;
                matches.retain(|found| in_rows.contains(&found.label.position()));
                records.advance(step.map_or(0, |step| step.shift));
                records.add(list, axis, &matches, view)?;
            }
        }
        Ok(())
    }

    pub(super) fn finish(&self) -> Result<Output, Stall> {
        match self {
            Self::Texts(selector, _, anchors) if anchors.may_have_missed_rows() => {
                Err(missed_rows(selector, "goes by an element that only some pages show"))
            }
            Self::Texts(_, texts, _) => {
                Ok(Output::saying(format!("read {} texts", texts.len())).with_value(texts.clone()))
            }
            Self::Records(records) => records.finish(),
        }
    }
}

fn missed_rows(selector: &Selector, fault: &str) -> Stall {
    Stall::Failed(format!(
        "{selector} {fault}, so rows may be missing; select them by what they are, such as by \
         `view_id`"
    ))
}
