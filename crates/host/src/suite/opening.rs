//! From a request to a suite that is ready to run. Nothing here acts on a phone.

use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use tapline_android_adb::AdbError;
use tapline_model::template::as_text;
use tapline_runner::Start;
use tapline_store::{FindError, RunFilter};

use super::attempt::{self, Attempt};
use super::board::{Board, Slot};
use super::selection::{self, Selection};
use super::worker::Worker;
use super::{Request, Shared, Suite, Test, loading};
use crate::jobs::{changed_parameters, is_edited};
use crate::{Host, HostError};

const ID_CHARS: usize = 8;

impl Host {
    /// Finds, selects and checks the tests, and opens the phones. It is an error if no test is
    /// selected, if one of them cannot run, or if no phone answers.
    pub async fn open_suite(&self, request: Request) -> Result<Suite, HostError> {
        let Selection { candidates, mut sequences } = selection::select(self, &request)?;
        let tests = loading::load(self, &request, candidates)?;
        for test in &tests {
            self.check_store(&test.plan)?;
        }

        let mut slots: Vec<Slot> = tests.iter().map(|_| Slot::default()).collect();
        if let Some(id) = &request.resume {
            self.check_is_suite(id)?;
            for (slot, test) in slots.iter_mut().zip(&tests) {
                slot.attempts = self.earlier_attempts(id, test).await?;
            }
        }

        let (opened, names) = self.open_phones(&request.phones).await?;
        let mut workers = Vec::new();
        let mut dropped = Vec::new();
        for (name, phone) in opened {
            match phone {
                Ok(phone) => workers.push(Worker { name, phone }),
                Err(error) => dropped.push((name, error)),
            }
        }
        if workers.is_empty() {
            let first = dropped.into_iter().next();
            return Err(first.map_or(AdbError::NoPhone.into(), |(_, error)| error));
        }
        for sequence in &mut sequences {
            let last = sequence.tests.iter().rev().find_map(|&test| slots[test].attempts.last());
            let phone = last.map(|attempt| names.of(&attempt.run));
            let worker = workers.iter().find(|worker| Some(worker.name.as_str()) == phone);
            sequence.phone = worker.map(|worker| worker.name.clone());
        }

        let mut secrets = request.inputs.secret_values();
        secrets.extend(tests.iter().flat_map(Test::secrets));
        // One test may leave its secret on a screen that the next one reads.
        let host = self.hiding(secrets.iter().map(|(name, it)| (name.clone(), as_text(it).into())));
        let id = request.resume.unwrap_or_else(|| Start::new_id().chars().take(ID_CHARS).collect());
        let board = Mutex::new(Board {
            slots,
            queue: sequences.into(),
            retries: request.retries,
            fail_fast: request.fail_fast,
        });
        let paths: Vec<_> = request.paths.iter().map(|path| path.to_string_lossy()).collect();
        let title = paths.join(", ");
        let shared =
            Arc::new(Shared { host, id, title, tests, secrets, board, listener: request.listener });
        Ok(Suite { shared, workers, dropped, began: Timestamp::now() })
    }

    /// A mistyped id would otherwise run every test again.
    fn check_is_suite(&self, id: &str) -> Result<(), HostError> {
        let found = self.existing_store()?.map(|store| store.find_run(&format!("{id}-")));
        match found {
            Some(Ok(_) | Err(FindError::Ambiguous { .. })) if id.len() == ID_CHARS => Ok(()),
            Some(Err(FindError::Store(error))) => Err(error.into()),
            _ => Err(HostError::Usage(format!(
                "no test of a suite `{id}` has run in {}",
                self.store_path().display()
            ))),
        }
    }

    /// The runs that the suite has made of `test`. Their results must be of the test as it is now.
    async fn earlier_attempts(
        &self,
        suite_id: &str,
        test: &Test,
    ) -> Result<Vec<Attempt>, HostError> {
        let store = self.store()?;
        let refuse = |why: &str| {
            let file = test.file.display();
            Err(HostError::Usage(format!("suite {suite_id} cannot go on: {file} {why}")))
        };
        let mut attempts = Vec::new();
        loop {
            let run_id = attempt::run_id(suite_id, &test.name, attempts.len() + 1);
            let Some(run) = self.runs(&RunFilter::default().id(&run_id).with_results())?.pop()
            else {
                if store.was_removed(&run_id)? {
                    return refuse("has run, and its result has been pruned");
                }
                return Ok(attempts);
            };
            let (_, plan) = self.run_in_brief(&run_id).await?;
            if is_edited(&plan, &test.plan) {
                return refuse("has been edited since it ran");
            }
            let began_with = store.starting_variables(&run_id)?;
            if let Some(name) =
                changed_parameters(&plan.workflow, &began_with, &test.variables).first()
            {
                return refuse(&format!("has run with another `{name}`"));
            }
            if run.is_driven() {
                let why = format!("another process is running suite {suite_id}, in run {run_id}");
                return Err(HostError::Unavailable(why));
            }
            attempts.push(Attempt::of(run));
        }
    }
}
