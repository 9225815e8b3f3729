//! A run's row in the table of several.

use tapline_device::text::clipped;
use tapline_model::template::as_text;

use super::run::RunView;
use super::visit::{Fact, without_labels};
use crate::page::render;
use crate::picture::Gallery;
use crate::record::{BatchRow, Outcome};
use crate::shared::words::prose;
use crate::{ReportError, RunRecord, words};

const MAX_VALUES_SHOWN: usize = 8;
const MAX_VALUE_CHARS: usize = 60;
const MAX_EXPLANATION_CHARS: usize = 160;

/// A run's row, with its section already written.
pub(super) struct Row {
    pub(super) number: usize,
    pub(super) id: String,
    pub(super) outcome: Outcome,
    pub(super) batch_row: Option<BatchRow>,
    pub(super) title: String,
    pub(super) device: String,
    pub(super) values: Vec<Fact>,
    pub(super) started: String,
    pub(super) duration: String,
    pub(super) explanation: String,
    /// What the filter looks at: whole values, and no times.
    pub(super) searchable: String,
    pub(super) section: String,
}

impl Row {
    pub(super) fn new(
        number: usize,
        record: &RunRecord,
        gallery: &mut Gallery,
    ) -> Result<Self, ReportError> {
        let run = &record.run;
        let view = RunView::new(number, record, gallery)?;
        let title = match &record.note {
            Some(note) => format!("{} ({note})", view.title),
            None => view.title.to_owned(),
        };
        let values = values(record);
        // The labels on a failure's screen may name other payees, so they are not searched.
        let why = record.explanation();
        let why = record.failure().map_or(&*why, |failed| without_labels(&why, &failed.found));
        let explanation = prose(&record.headline(why));
        let shown = values.iter().take(MAX_VALUES_SHOWN);
        Ok(Self {
            number,
            id: run.id.clone(),
            outcome: record.outcome(),
            batch_row: record.row.clone(),
            device: run.device.clone(),
            values: shown.map(|(name, it)| (name.clone(), clipped(it, MAX_VALUE_CHARS))).collect(),
            started: words::moment(run.created_at),
            duration: words::duration(record.duration()),
            searchable: searchable(record, &values, [&title, &explanation]),
            explanation: clipped(&explanation, MAX_EXPLANATION_CHARS),
            title,
            section: render(&view)?,
        })
    }
}

/// Its parameters in the workflow's order, then what its steps have saved.
fn values(RunRecord { run, plan, .. }: &RunRecord) -> Vec<Fact> {
    let secrets = plan.secret_names();
    let parameters = &plan.workflow.parameters;
    let given = parameters.iter().filter_map(|it| run.variables.get_key_value(&it.name));
    let saved = run.variables.iter().filter(|(name, _)| plan.workflow.parameter(name).is_none());
    let open = given.chain(saved).filter(|(name, _)| !secrets.contains(name.as_str()));
    open.map(|(name, value)| (name.clone(), as_text(value).into_owned())).collect()
}

fn searchable(record: &RunRecord, values: &[Fact], texts: [&str; 2]) -> String {
    let run = &record.run;
    let names = [record.outcome().name(), &run.definition_id, &run.device];
    let mut parts: Vec<_> = names.into_iter().chain(texts).map(str::to_owned).collect();
    if let Some(row) = &record.row {
        parts.push(format!("row {}", row.number));
        parts.extend(row.key.clone());
    }
    parts.extend(values.iter().map(|(name, value)| format!("{name}={value}")));
    // A variable keeps only the last of the values that a loop has saved in it.
    let saving = (run.step_results.iter())
        .filter(|result| record.step(result).is_some_and(|step| step.save_as.is_some()));
    parts.extend(saving.filter_map(|result| Some(as_text(result.value.as_ref()?).into_owned())));
    parts.join(" | ")
}
