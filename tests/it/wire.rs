//! A phone and a store with a tap on the wire, so that a test can step in at any boundary.

use std::future::pending;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use tapline_device::{
    Action, App, Delivery, Device, DeviceError, Obstacle, Receipts, Scene, Ticket,
};
use tapline_model::{
    Checkpoint, Claim, Committed, Evidence, PhoneUse, Plan, Progress, Run, StepResult, Store,
    StoreError, Workflow,
};
use tapline_runner::Start;
use tapline_sim::SimPhone;
use tokio::sync::Notify;

use crate::bench::{Bench, pin_for};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Moment {
    BeforeCommit,
    AfterCommit,
    BeforeAction,
    AfterAction,
    /// Any other request to the phone.
    Query,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Fault {
    /// The process dies.
    Crash,
    /// The call takes a second.
    Delay,
    /// The disk is full.
    Refuse,
}

type Hook = dyn FnMut(Moment) -> Option<Fault> + Send;

#[derive(Clone)]
pub(crate) struct Wire {
    hook: Arc<Mutex<Hook>>,
    crashed: Arc<Notify>,
}

impl Wire {
    pub(crate) fn new(hook: impl FnMut(Moment) -> Option<Fault> + Send + 'static) -> Self {
        Self { hook: Arc::new(Mutex::new(hook)), crashed: Arc::default() }
    }

    /// Causes `fault` when `moment` comes for the `nth` time, from 1.
    pub(crate) fn at(moment: Moment, nth: usize, fault: Fault) -> Self {
        let mut seen = 0;
        Self::new(move |now| {
            seen += usize::from(now == moment);
            (now == moment && seen == nth).then_some(fault)
        })
    }

    pub(crate) fn phone(&self, phone: &SimPhone) -> WiredPhone {
        WiredPhone { phone: phone.clone(), wire: self.clone(), verdict: None, is_unsettled: false }
    }

    pub(crate) fn store(&self, store: Arc<dyn Store>) -> Arc<dyn Store> {
        Arc::new(WiredStore { store, wire: self.clone() })
    }

    /// `None` if `work` crashed. It is dropped where it stood, with all that it held.
    pub(crate) async fn survive<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            () = self.crashed.notified() => None,
            done = work => Some(done),
        }
    }

    /// Tells whether the call may go through.
    async fn pass(&self, moment: Moment) -> bool {
        let fault = (self.hook.lock().unwrap())(moment);
        match fault {
            Some(Fault::Crash) => {
                self.crashed.notify_one();
                pending().await
            }
            Some(Fault::Delay) => tokio::time::sleep(Duration::from_secs(1)).await,
            Some(Fault::Refuse) | None => {}
        }
        !matches!(fault, Some(Fault::Refuse))
    }
}

/// The id of the run that [`Bench::crash`] starts.
pub(crate) const RUN: &str = "the-run";

impl Bench {
    /// Starts `plan`, and kills it when `moment` comes for the `nth` time.
    pub(crate) async fn crash(&self, plan: Plan, moment: Moment, nth: usize) {
        let wire = Wire::at(moment, nth, Fault::Crash);
        let (runner, phone) = (self.runner_on(wire.store(self.store())), wire.phone(&self.phone));
        let start = Start::with(pin_for(&plan)).id(RUN);
        assert_eq!(wire.survive(runner.start(plan, &phone, start)).await, None);
    }
}

pub(crate) struct WiredPhone {
    phone: SimPhone,
    wire: Wire,
    /// What `settle` says, whatever the truth.
    pub(crate) verdict: Option<Delivery>,
    /// Whether looks come at once, as from a driver that never waits for the screen to rest.
    pub(crate) is_unsettled: bool,
}

impl WiredPhone {
    async fn query(&self) -> &SimPhone {
        self.wire.pass(Moment::Query).await;
        &self.phone
    }
}

#[async_trait]
impl Device for WiredPhone {
    fn id(&self) -> &str {
        self.phone.id()
    }
    fn shared_identity(&self) -> Option<String> {
        self.phone.shared_identity()
    }
    async fn look(&self) -> Result<Scene, DeviceError> {
        let scene = self.query().await.look().await?;
        Ok(if self.is_unsettled { scene.unsettled() } else { scene })
    }
    async fn act(&self, action: &Action, ticket: &Ticket) -> Result<Delivery, DeviceError> {
        self.wire.pass(Moment::BeforeAction).await;
        let delivery = self.phone.act(action, ticket).await;
        self.wire.pass(Moment::AfterAction).await;
        delivery
    }
    async fn open_receipts(&self, owner: &str) -> Result<Receipts, DeviceError> {
        self.query().await.open_receipts(owner).await
    }
    async fn close_receipts(&self, owner: &str) -> Result<(), DeviceError> {
        self.query().await.close_receipts(owner).await
    }
    async fn settle(&self, ticket: &Ticket) -> Result<Delivery, DeviceError> {
        let truth = self.query().await.settle(ticket).await?;
        Ok(self.verdict.clone().unwrap_or(truth))
    }
    async fn reconnect(&self) -> Result<(), DeviceError> {
        self.query().await.reconnect().await
    }
    async fn apps(&self) -> Result<Vec<App>, DeviceError> {
        self.phone.apps().await
    }
    async fn obstacle(&self) -> Result<Option<Obstacle>, DeviceError> {
        self.query().await.obstacle().await
    }
    async fn log(&self, package: &str) -> Result<String, DeviceError> {
        self.query().await.log(package).await
    }
}

struct WiredStore {
    store: Arc<dyn Store>,
    wire: Wire,
}

impl WiredStore {
    async fn commit<T>(
        &self,
        write: impl Future<Output = Result<T, StoreError>>,
    ) -> Result<T, StoreError> {
        if !self.wire.pass(Moment::BeforeCommit).await {
            return Err(StoreError::Unavailable("the disk is full".into()));
        }
        let written = write.await;
        self.wire.pass(Moment::AfterCommit).await;
        written
    }
}

#[async_trait]
impl Store for WiredStore {
    async fn create_run(&self, run: &Run, plan: &Plan) -> Result<Claim, StoreError> {
        self.commit(self.store.create_run(run, plan)).await
    }
    async fn checkpoint(
        &self,
        claim: &Claim,
        checkpoint: Checkpoint<'_>,
    ) -> Result<Committed, StoreError> {
        self.commit(self.store.checkpoint(claim, checkpoint)).await
    }
    async fn save_evidence(&self, run_id: &str, evidence: &Evidence) -> Result<(), StoreError> {
        self.commit(self.store.save_evidence(run_id, evidence)).await
    }
    async fn save_definition(&self, workflow: &Workflow) -> Result<(), StoreError> {
        self.store.save_definition(workflow).await
    }
    async fn get_definition(&self, id: &str) -> Result<Option<Workflow>, StoreError> {
        self.store.get_definition(id).await
    }
    async fn append_step_result(&self, id: &str, result: &StepResult) -> Result<(), StoreError> {
        self.store.append_step_result(id, result).await
    }
    async fn update_run(&self, run: &Run) -> Result<(), StoreError> {
        self.store.update_run(run).await
    }
    async fn get_run(&self, run_id: &str) -> Result<Option<Run>, StoreError> {
        self.store.get_run(run_id).await
    }
    async fn get_plan(&self, run_id: &str) -> Result<Plan, StoreError> {
        self.store.get_plan(run_id).await
    }
    async fn get_progress(&self, run_id: &str) -> Result<Progress, StoreError> {
        self.store.get_progress(run_id).await
    }
    async fn claim_run(&self, run_id: &str) -> Result<Claim, StoreError> {
        self.store.claim_run(run_id).await
    }
    async fn claim_phone(
        &self,
        device: &dyn Device,
        run_id: &str,
        purpose: PhoneUse,
    ) -> Result<Claim, StoreError> {
        self.store.claim_phone(device, run_id, purpose).await
    }
    async fn request_cancel(&self, run_id: &str, by: &str) -> Result<(), StoreError> {
        self.store.request_cancel(run_id, by).await
    }
    async fn cancel_request(&self, run_id: &str) -> Result<Option<String>, StoreError> {
        self.store.cancel_request(run_id).await
    }
    async fn get_evidence(&self, run_id: &str) -> Result<Vec<Evidence>, StoreError> {
        self.store.get_evidence(run_id).await
    }
}
