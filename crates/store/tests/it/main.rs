//! The store, through its public API and on real files.
#![cfg(test)]

mod batches;
mod claims;
mod files;
mod journal;
mod processes;
mod search;

use std::fs;
use std::path::PathBuf;

use jiff::Timestamp;
use rusqlite::Connection;
use tapline_model::{Claim, Definition, Plan, Run, RunStatus, Step, StepResult, Store, Workflow};
use tapline_store::SqliteStore;
use tempfile::TempDir;

/// A folder with stores and a home for phone locks in it.
struct Sandbox(TempDir);

impl Sandbox {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn open(&self, name: &str) -> SqliteStore {
        SqliteStore::open(self.path(name)).unwrap().with_home(self.path("home"))
    }

    fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

fn plan(title: &str) -> Plan {
    let mut definition = Definition::new("flow", title);
    definition.steps.push(Step::call("home", "press_home"));
    Workflow::new(definition).unwrap().into()
}

fn result(sequence: usize) -> StepResult {
    StepResult::new(sequence, &Step::call("home", "press_home"), true, "done", at(1))
}

async fn start(store: &SqliteStore, id: &str) -> (Run, Claim) {
    let run = Run::new(id, "flow", "phone", at(0));
    let claim = store.create_run(&run, &plan("Flow")).await.unwrap();
    (run, claim)
}

async fn set_status(store: &SqliteStore, id: &str, status: RunStatus) {
    let mut run = get(store, id).await;
    run.status = status;
    store.update_run(&run).await.unwrap();
}

async fn get(store: &SqliteStore, id: &str) -> Run {
    store.get_run(id).await.unwrap().unwrap()
}

fn rows(store: &SqliteStore, table: &str) -> i64 {
    let db = Connection::open(store.path()).unwrap();
    db.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0)).unwrap()
}
