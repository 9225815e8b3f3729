//! A phone that lets others see what its run has seen, since they cannot look for themselves.

use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use tapline_host::device::{
    Action, App, Delivery, Device, DeviceError, Node, Obstacle, Receipts, Rect, Scene, Ticket,
};

use crate::state::locked;

/// A phone that keeps its latest scene. It asks nothing of the phone by itself.
#[derive(Clone)]
pub(super) struct Watched {
    phone: Arc<dyn Device>,
    latest: Latest,
}

/// What a [`Watched`] phone last showed.
#[derive(Clone, Default)]
pub(super) struct Latest(Arc<Mutex<Option<Scene>>>);

impl Watched {
    pub(super) fn new(phone: Arc<dyn Device>) -> (Self, Latest) {
        let latest = Latest::default();
        (Self { phone, latest: latest.clone() }, latest)
    }
}

impl Latest {
    pub(super) fn scene(&self) -> Option<Scene> {
        locked(&self.0).clone()
    }
}

#[async_trait]
#[deny(clippy::missing_trait_methods, reason = "a default would answer in the phone's place")]
impl Device for Watched {
    async fn look(&self) -> Result<Scene, DeviceError> {
        let scene = self.phone.look().await?;
        *locked(&self.latest.0) = Some(scene.clone());
        Ok(scene)
    }

    fn id(&self) -> &str {
        self.phone.id()
    }

    async fn act(&self, action: &Action, ticket: &Ticket) -> Result<Delivery, DeviceError> {
        self.phone.act(action, ticket).await
    }

    fn shared_identity(&self) -> Option<String> {
        self.phone.shared_identity()
    }

    async fn identity(&self) -> Result<Option<String>, DeviceError> {
        self.phone.identity().await
    }

    fn supports(&self, action: &Action, secret: bool) -> Result<(), DeviceError> {
        self.phone.supports(action, secret)
    }

    fn sees_toasts(&self) -> bool {
        self.phone.sees_toasts()
    }

    fn has_fallen_back(&self) -> bool {
        self.phone.has_fallen_back()
    }

    async fn choose_driver(&self) -> Result<(), DeviceError> {
        self.phone.choose_driver().await
    }

    async fn locate_text(
        &self,
        node: &Node,
        bytes: Range<usize>,
    ) -> Result<Vec<Rect>, DeviceError> {
        self.phone.locate_text(node, bytes).await
    }

    async fn await_change(&self, at_most: Duration) -> bool {
        self.phone.await_change(at_most).await
    }

    async fn open_receipts(&self, owner: &str) -> Result<Receipts, DeviceError> {
        self.phone.open_receipts(owner).await
    }

    async fn close_receipts(&self, owner: &str) -> Result<(), DeviceError> {
        self.phone.close_receipts(owner).await
    }

    async fn settle(&self, ticket: &Ticket) -> Result<Delivery, DeviceError> {
        self.phone.settle(ticket).await
    }

    async fn reconnect(&self) -> Result<(), DeviceError> {
        self.phone.reconnect().await
    }

    async fn apps(&self) -> Result<Vec<App>, DeviceError> {
        self.phone.apps().await
    }

    async fn obstacle(&self) -> Result<Option<Obstacle>, DeviceError> {
        self.phone.obstacle().await
    }

    async fn screenshot(&self) -> Result<Vec<u8>, DeviceError> {
        self.phone.screenshot().await
    }

    async fn local_time(&self) -> Result<Option<String>, DeviceError> {
        self.phone.local_time().await
    }

    async fn log(&self, package: &str) -> Result<String, DeviceError> {
        self.phone.log(package).await
    }
}
