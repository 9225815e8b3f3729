//! The phones that a worker serves, and which of them are free.
//!
//! What is kept in memory only avoids futile offers. The journal decides who has a phone.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tapline_host::device::Obstacle;
use tapline_host::policy::Secrets;
use tapline_host::store::RunFilter;
use tapline_host::{Host, HostError, is_simulated, masking_environment};
use tokio::sync::Notify;
use tokio::sync::mpsc::UnboundedSender;

use super::ROUND;
use super::identity::Identity;
use crate::book::Book;
use crate::temporal::client::host_name;
use crate::temporal::workflow::{Offer, SILENCE};
use crate::turn::{Reply, keeps_phone};

/// How often to look for a phone that was freed by anything but the end of a turn.
const RECHECK: Duration = Duration::from_millis(500);
const LONGEST_REST: Duration = Duration::from_secs(30);

pub(crate) struct Phones {
    pub(super) host: Host,
    /// All of the worker's secrets. None may reach Temporal, whichever job has typed it.
    pub(super) secrets: Arc<Secrets>,
    identity: Identity,
    /// Whether to serve whatever adb lists, as no phone was named.
    takes_all: bool,
    seats: Mutex<BTreeMap<String, Seat>>,
    /// The latest line about each subject, so that it is logged once.
    last_said: Mutex<BTreeMap<String, String>>,
    turn_ended: Notify,
}

struct Seat {
    is_on_adb: bool,
    is_present: bool,
    is_in_turn: bool,
    /// It was locked when a job failed on it, and has not been seen unlocked since.
    is_locked: bool,
    /// Until then it is promised to a job, or rests after handing one back.
    free_from: Instant,
    rest: Duration,
    book: Arc<Book>,
}

impl Phones {
    pub(super) async fn open(
        host: Host,
        namespace: &str,
        names: &[String],
    ) -> Result<Self, HostError> {
        let mut named = BTreeMap::new();
        for name in names {
            let is_on_adb = !is_simulated(name);
            // One on adb may come later.
            let id =
                if is_on_adb { name.clone() } else { host.phone(Some(name)).await?.id().into() };
            named.insert(id, is_on_adb);
        }
        let phones = Self {
            identity: Identity::of(&host, namespace)?,
            host,
            secrets: Arc::new(masking_environment()),
            takes_all: names.is_empty(),
            seats: Mutex::default(),
            last_said: Mutex::default(),
            turn_ended: Notify::new(),
        };
        named.iter().try_for_each(|(phone, is_on_adb)| phones.seat(phone, *is_on_adb))?;
        Ok(phones)
    }

    fn seat(&self, phone: &str, is_on_adb: bool) -> Result<(), HostError> {
        let seat = Seat {
            is_on_adb,
            is_present: !is_on_adb,
            is_in_turn: false,
            is_locked: false,
            free_from: Instant::now(),
            rest: Duration::ZERO,
            book: Arc::new(Book::open(&self.host, phone)?),
        };
        lock(&self.seats).insert(phone.to_owned(), seat);
        Ok(())
    }

    /// The task queue on which `phone` takes turns.
    pub(super) fn queue(&self, phone: &str) -> String {
        format!("phone.{phone}.{}", self.identity.id)
    }

    pub(super) fn books(&self) -> Vec<Arc<Book>> {
        lock(&self.seats).values().map(|seat| seat.book.clone()).collect()
    }

    /// Sends each phone to `arrivals` once. One that leaves is still served, but is not offered.
    pub(super) async fn watch(&self, arrivals: UnboundedSender<(String, Arc<Book>)>) {
        let mut announced = BTreeSet::<String>::new();
        loop {
            if self.takes_all || lock(&self.seats).values().any(|seat| seat.is_on_adb) {
                self.call_the_roll().await;
            }
            for (phone, seat) in lock(&self.seats).iter() {
                if announced.insert(phone.clone()) {
                    self.log(&format!("serving {phone}"));
                    let _ = arrivals.send((phone.clone(), seat.book.clone()));
                }
            }
            for phone in announced.iter().filter(|phone| self.is_locked(phone)) {
                self.check_lock(phone).await;
            }
            tokio::time::sleep(ROUND).await;
        }
    }

    async fn call_the_roll(&self) {
        let attached = self.host.attached_phones().await.unwrap_or_else(|error| {
            self.log_change("adb", error.to_string());
            Vec::new()
        });
        let ready: BTreeSet<_> =
            attached.into_iter().filter(|it| it.ready().is_ok()).map(|it| it.serial).collect();
        for phone in ready.iter().filter(|_| self.takes_all) {
            let is_new = !lock(&self.seats).contains_key(phone);
            if is_new && let Err(error) = self.seat(phone, true) {
                self.log_change(phone, error.to_string());
            }
        }
        for (phone, seat) in lock(&self.seats).iter_mut().filter(|(_, seat)| seat.is_on_adb) {
            seat.is_present = ready.contains(phone);
            let state = if seat.is_present { "is attached" } else { "is away, or not ready" };
            self.log_change(&format!("presence of {phone}"), format!("{phone} {state}"));
        }
    }

    /// Keeps jobs off `phone` while it is locked. That is only asked after a failure, since jobs
    /// may well unlock a phone themselves.
    pub(super) async fn check_lock(&self, phone: &str) {
        // The other drivers would start a program on the phone.
        let (host, name) = (
            self.host.with(|options| options.driver = Some(tapline_host::adb::Driver::Stock)),
            phone.to_owned(),
        );
        let seen =
            host.spawn(async move |host| Ok(host.phone(Some(&name)).await?.obstacle().await?));
        let (is_locked, news) = match seen.await {
            // A dark screen hides whether it is.
            Ok(Some(Obstacle::ScreenOff)) | Err(_) => return,
            Ok(Some(Obstacle::Locked)) => {
                (true, "is locked, and takes no job until it is unlocked")
            }
            Ok(_) => (false, "is unlocked"),
        };
        if let Some(seat) = lock(&self.seats).get_mut(phone)
            && std::mem::replace(&mut seat.is_locked, is_locked) != is_locked
        {
            self.log(&format!("{phone} {news}"));
        }
    }

    fn is_locked(&self, phone: &str) -> bool {
        lock(&self.seats).get(phone).is_some_and(|seat| seat.is_locked)
    }

    /// Promises the phone that has been free the longest to the job whose run this will be.
    pub(super) async fn offer(&self, run: String) -> Option<Offer> {
        let kept = self.kept().await?;
        let mut seats = lock(&self.seats);
        let free =
            seats.iter_mut().filter(|(phone, seat)| seat.is_free() && !kept.contains(*phone));
        let (phone, seat) = free.min_by_key(|(_, seat)| seat.free_from)?;
        seat.free_from = Instant::now() + SILENCE;
        Some(Offer { host: host_name(), phone: phone.clone(), queue: self.queue(phone), run })
    }

    /// Waits until a phone could be offered.
    pub(super) async fn vacancy(&self) {
        loop {
            let turn_ended = self.turn_ended.notified();
            let any_free = |kept: &BTreeSet<_>| {
                lock(&self.seats)
                    .iter()
                    .any(|(phone, seat)| seat.is_free() && !kept.contains(phone))
            };
            if any_free(&BTreeSet::new()) && self.kept().await.as_ref().is_some_and(any_free) {
                return;
            }
            let _ = tokio::time::timeout(RECHECK, turn_ended).await;
        }
    }

    pub(super) fn begin_turn(&self, phone: &str) {
        lock(&self.seats).get_mut(phone).into_iter().for_each(|seat| seat.is_in_turn = true);
    }

    /// A phone that keeps declining, as when a run in another store has it, rests ever longer.
    /// A turn with no reply will be asked again, so the phone stays promised to its job.
    pub(super) fn end_turn(&self, phone: &str, reply: Option<&Reply>) {
        if let Some(seat) = lock(&self.seats).get_mut(phone) {
            seat.rest = match reply {
                Some(Reply::Declined) => (seat.rest * 2).clamp(ROUND, LONGEST_REST),
                Some(_) => Duration::ZERO,
                None => SILENCE,
            };
            (seat.is_in_turn, seat.free_from) = (false, Instant::now() + seat.rest);
        }
        self.turn_ended.notify_waiters();
    }

    /// Whether `phone` is served here, and no turn is under way on it.
    pub(super) fn is_idle(&self, phone: &str) -> bool {
        lock(&self.seats).get(phone).is_some_and(|seat| !seat.is_in_turn)
    }

    /// The phones that a run keeps, unless the store cannot be read.
    async fn kept(&self) -> Option<BTreeSet<String>> {
        let unfinished =
            self.host.spawn(async move |host| host.runs(&RunFilter::default().unfinished())).await;
        let unfinished =
            unfinished.inspect_err(|error| self.log_change("store", error.to_string())).ok()?;
        Some(unfinished.into_iter().filter(keeps_phone).map(|run| run.device).collect())
    }

    pub(super) fn log(&self, line: &str) {
        self.host.options().remarks.iter().for_each(|tell| tell(line));
    }

    /// Logs `line`, unless it was the last thing said about `subject`.
    pub(super) fn log_change(&self, subject: &str, line: String) {
        if lock(&self.last_said).insert(subject.to_owned(), line.clone()).as_ref() != Some(&line) {
            self.log(&line);
        }
    }
}

impl Seat {
    fn is_free(&self) -> bool {
        self.is_present && !self.is_locked && !self.is_in_turn && self.free_from <= Instant::now()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
