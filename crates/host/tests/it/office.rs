//! A store, a rows file and simulated phones in a temporary folder.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use tapline_host::batch::{Batch, Outcome, Request, RowStatus};
use tapline_host::model::{Plan, Variables};
use tapline_host::store::RunFilter;
use tapline_host::{Host, HostError, Options, RowOptions, Rows};
use tapline_sim::SimPhone;
use tempfile::TempDir;

pub(crate) struct Office {
    folder: TempDir,
    pub(crate) host: Host,
    /// The step that pays, for a test to edit.
    pub(crate) pay: Value,
    pub(crate) key: Option<String>,
}

impl Office {
    pub(crate) fn new(rows: impl AsRef<[u8]>) -> Self {
        let folder = TempDir::new().unwrap();
        let mut options = Options::default();
        options.config.store_path = folder.path().join("store/runs.sqlite3");
        options.config.step_timeout = Duration::ZERO;
        options.config.reconnect_timeout = Duration::ZERO;
        let pay = json!({ "id": "pay", "tool": "tap", "args": { "text": "Pay now" }, "irreversible": true });
        let office = Self { folder, host: Host::new(options), pay, key: None };
        office.save(rows);
        office
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn save(&self, rows: impl AsRef<[u8]>) {
        fs::write(self.path("rows.csv"), rows).unwrap();
    }

    pub(crate) fn plan(&self, id: &str, parameters: Value, steps: Value) -> Plan {
        let file = json!({ "version": 1, "id": id, "title": id, "parameters": parameters, "steps": steps });
        self.host.load_text(id, file.to_string().as_bytes(), None).unwrap().into_plan().unwrap()
    }

    /// Pays `payee`. It fails before or after paying if the screen lacks `before` or `after`.
    pub(crate) fn payment(&self) -> Plan {
        let parameters = json!([{ "name": "payee", "default": "Nobody" },
            { "name": "before", "default": "Total" }, { "name": "after", "default": "R-" }]);
        let steps = json!([
            { "id": "open", "tool": "open_link", "args": { "url": "bills://pay?payee={payee}&amount=1.00" } },
            { "id": "before", "tool": "read_text", "args": { "text": "{before}" } },
            self.pay,
            { "id": "after", "tool": "read_text", "args": { "text": "{after}" }, "save_as": "receipt" },
        ]);
        self.plan("pay", parameters, steps)
    }

    /// Signs in, after the steps that come `first`.
    pub(crate) fn setup(&self, first: &[Value]) -> Plan {
        let shows = |text| json!({ "kind": "scene_contains_text", "params": { "text": text } });
        let steps = [
            json!({ "id": "open", "tool": "open_app", "args": { "target": "org.example.bills" } }),
            json!({ "id": "pin", "tool": "type_text", "when": shows("Enter PIN"),
                    "args": { "target_view_id": "pin", "text": "1234" } }),
            json!({ "id": "in", "tool": "tap", "when": shows("Enter PIN"), "args": { "text": "Sign in" } }),
        ];
        self.plan("setup", json!([]), [first, &steps].concat().into())
    }

    pub(crate) fn each_phone(&self, phones: &[&str]) -> Request {
        Request::new(self.payment(), Variables::new())
            .setup(self.setup(&[]), Variables::new())
            .phones(phones.iter().copied())
    }

    pub(crate) fn request(&self, phones: &[&str]) -> Request {
        let options = RowOptions::default().key(self.key.clone());
        let rows = Rows::read(&self.path("rows.csv"), &self.payment().workflow, &options);
        self.each_phone(phones).rows(rows.unwrap())
    }

    pub(crate) async fn run(&self, request: Request) -> Batch {
        let mut batch = self.host.open_batch(request).await.unwrap();
        batch.run().await.unwrap();
        batch
    }

    /// Runs the batch on `sim`, and tells how each row stands.
    pub(crate) async fn go(&self) -> Vec<Outcome> {
        outcomes(&self.run(self.request(&["sim"])).await)
    }

    pub(crate) async fn refusal(&self, request: Request) -> HostError {
        self.host.open_batch(request).await.err().unwrap()
    }

    pub(crate) fn sim(&self, name: &str) -> SimPhone {
        SimPhone::open(name, self.host.sim_state_path(name)).unwrap()
    }

    pub(crate) fn paid(&self, phone: &str) -> Vec<String> {
        self.sim(phone).state().ledger.into_iter().map(|payment| payment.payee).collect()
    }

    /// The workflow of each run in the store, oldest first.
    pub(crate) fn history(&self) -> Vec<String> {
        let runs = self.host.runs(&RunFilter::default()).unwrap();
        runs.into_iter().rev().map(|run| run.definition_id).collect()
    }

    pub(crate) fn prune(&self) -> usize {
        self.host.store().unwrap().prune("9999-01-01T00:00Z".parse().unwrap()).unwrap()
    }
}

pub(crate) fn outcomes(batch: &Batch) -> Vec<Outcome> {
    batch.outcomes().map(Result::unwrap).collect()
}

pub(crate) fn statuses(outcomes: &[Outcome]) -> Vec<RowStatus> {
    outcomes.iter().map(|outcome| outcome.status).collect()
}

#[track_caller]
pub(crate) fn assert_says(error: impl ToString, words: &str) {
    let message = error.to_string();
    assert!(message.contains(words), "`{words}` is not in: {message}");
}
