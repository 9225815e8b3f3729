//! A person with a phone in hand.

use std::time::Duration;

use tapline_device::{Action, Delivery, Device, Point, Reach, Receipts, Scene, Selector};
use tapline_sim::SimPhone;

pub(crate) struct User<D = SimPhone> {
    pub(crate) phone: D,
    pub(crate) receipts: Receipts,
    pub(crate) last_key: u64,
}

impl<D: Device> User<D> {
    pub(crate) async fn of(phone: D) -> Self {
        Self { receipts: phone.open_receipts("test").await.unwrap(), phone, last_key: 0 }
    }

    pub(crate) async fn attempt(&mut self, action: Action) -> Delivery {
        self.last_key += 1;
        self.phone.act(&action, &self.receipts.ticket(self.last_key)).await.unwrap()
    }

    pub(crate) async fn act(&mut self, action: Action) {
        let delivery = self.attempt(action).await;
        assert!(matches!(delivery, Delivery::Sent(_)), "{delivery:?}");
    }

    pub(crate) async fn look(&self) -> Scene {
        self.phone.look().await.unwrap()
    }

    pub(crate) async fn sees(&self, text: &str) -> bool {
        self.look().await.contains_text(text)
    }

    /// The middle of a label, whether or not something covers it.
    pub(crate) async fn find(&self, text: &str) -> Point {
        Selector::text(text).resolve(&self.look().await).unwrap().element.bounds.center()
    }

    pub(crate) async fn can_reach(&self, text: &str) -> bool {
        let scene = self.look().await;
        matches!(Selector::text(text).resolve(&scene).unwrap().element.reach(), Reach::Free(_))
    }

    pub(crate) async fn tap(&mut self, text: &str) {
        self.act(Action::Tap(self.find(text).await)).await;
    }

    pub(crate) async fn fill(&mut self, label: &str, text: &str) {
        self.tap(label).await;
        self.act(Action::ReplaceText { text: text.to_owned(), existing_chars: 0 }).await;
    }

    pub(crate) async fn swipe(&mut self, from: (i32, i32), to: (i32, i32)) {
        let (from, to) = (Point::new(from.0, from.1), Point::new(to.0, to.1));
        self.act(Action::Swipe { from, to, duration: Duration::from_millis(300) }).await;
    }

    pub(crate) async fn scroll(&mut self) {
        self.swipe((540, 1800), (540, 400)).await;
    }
}

impl User {
    pub(crate) async fn new() -> Self {
        Self::of(SimPhone::new("sim")).await
    }

    pub(crate) async fn in_lab(page: &str) -> Self {
        let mut user = Self::new().await;
        user.tap("Lab").await;
        user.tap(page).await;
        user
    }

    pub(crate) async fn signed_in(mut self) -> Self {
        self.tap("Bills").await;
        self.fill("PIN", "canary-4711").await;
        self.tap("Sign in").await;
        self
    }

    pub(crate) async fn at_the_water_bill(self) -> Self {
        let mut user = self.signed_in().await;
        user.tap("Unpaid bills").await;
        user.tap("Water").await;
        user
    }

    pub(crate) fn screen(&self) -> String {
        self.phone.state().screen
    }

    pub(crate) fn ledger(&self) -> Vec<String> {
        let ledger = self.phone.state().ledger;
        ledger.iter().map(|paid| format!("{} {}", paid.payee, paid.amount)).collect()
    }
}
