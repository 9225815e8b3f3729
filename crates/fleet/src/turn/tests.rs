#![allow(clippy::unwrap_used, clippy::panic)]

use serde_json::json;
use tapline_host::Options;
use tapline_host::policy::Policy;
use tempfile::TempDir;

use super::*;
use crate::payload::json_size;

const EXECUTION: &str = "0194f2aa-7c1e-7d52-9b0e-3f6a1c2d4e5f";

struct Farm {
    host: Host,
    book: Book,
    secrets: Secrets,
    _folder: TempDir,
}

impl Farm {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut options = Options::default();
        options.config.store_path = folder.path().join("runs.sqlite3");
        let host = Host::new(options);
        Self {
            book: Book::open(&host, "sim").unwrap(),
            host,
            secrets: Secrets::default(),
            _folder: folder,
        }
    }

    async fn take(&self, name: &str, job: Option<Value>, answer: Option<Answer>) -> Reply {
        Turn { run: run_id(name, EXECUTION), job, answer, cancelled_by: None }
            .take(&self.host, "sim", &self.book, &self.secrets)
            .await
            .unwrap()
    }

    async fn cancel(&self, name: &str) -> Reply {
        let (run, cancelled_by) = (run_id(name, EXECUTION), Some("Ann".to_owned()));
        let turn = Turn { run, job: None, answer: None, cancelled_by };
        turn.take(&self.host, "sim", &self.book, &self.secrets).await.unwrap()
    }

    fn prune(&self) -> usize {
        let tomorrow = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24);
        self.host.store().unwrap().prune(tomorrow).unwrap()
    }

    async fn steps_done(&self, name: &str) -> usize {
        self.host.run(&run_id(name, EXECUTION)).await.unwrap().step_results.len()
    }
}

fn job(steps: Value) -> Value {
    json!({ "workflow": { "version": 1, "id": "job", "title": "A job", "steps": steps } })
}

fn open_lab() -> Value {
    job(json!([{ "id": "open", "tool": "tap", "args": { "text": "Lab" } }]))
}

fn two_approvals() -> Value {
    let tap = |id, text| {
        json!({ "id": id, "tool": "tap", "args": { "text": text },
                "policy": { "requires_approval": true } })
    };
    job(json!([tap("open", "Lab"), tap("count", "Counter")]))
}

fn answer(reply: &Reply, decision: Decision) -> Option<Answer> {
    let Reply::Waiting { question, .. } = reply else { panic!("not waiting: {reply:?}") };
    Some(Answer { question: question.number, decision, by: None, reason: None })
}

fn ended(reply: Reply) -> (RunStatus, String) {
    let Reply::Ended(outcome) = reply else { panic!("not ended: {reply:?}") };
    (outcome.status, outcome.reason.unwrap_or_default())
}

#[tokio::test]
async fn a_turn_delivered_twice_runs_once() {
    let farm = Farm::new();
    let first = farm.take("a", Some(open_lab()), None).await;
    assert_eq!(farm.take("a", Some(open_lab()), None).await, first);
    assert_eq!(ended(first).0, RunStatus::Completed);
    assert_eq!(farm.steps_done("a").await, 1);
}

#[tokio::test]
async fn an_approval_delivered_twice_does_not_answer_the_next_question() {
    let farm = Farm::new();
    let approval = answer(&farm.take("a", Some(two_approvals()), None).await, Decision::Approve);
    let second = farm.take("a", None, approval.clone()).await;
    assert_eq!(farm.take("a", None, approval).await, second);
    assert_eq!(farm.steps_done("a").await, 1);

    let last = farm.take("a", None, answer(&second, Decision::Approve)).await;
    assert_eq!(ended(last).0, RunStatus::Completed);
}

#[tokio::test]
async fn a_waiting_job_keeps_its_phone() {
    let farm = Farm::new();
    farm.take("a", Some(two_approvals()), None).await;
    assert_eq!(farm.take("b", Some(open_lab()), None).await, Reply::Declined);
}

#[tokio::test]
async fn an_interrupted_job_keeps_its_phone_and_goes_on() {
    let farm = Farm::new();
    let stopping = farm.host.with(|options| options.stop = Default::default());
    stopping.options().stop.raise();
    let turn = Turn {
        run: run_id("a", EXECUTION),
        job: Some(open_lab()),
        answer: None,
        cancelled_by: None,
    };
    assert_eq!(
        turn.take(&stopping, "sim", &farm.book, &farm.secrets).await.unwrap_err().kind(),
        ErrorKind::Stopped
    );

    assert_eq!(farm.take("b", Some(open_lab()), None).await, Reply::Declined);
    assert_eq!(ended(farm.take("a", Some(open_lab()), None).await).0, RunStatus::Completed);
}

#[tokio::test]
async fn a_run_that_has_vanished_is_not_started_again() {
    let (status, reason) = ended(Farm::new().take("a", None, None).await);
    assert_eq!(status, RunStatus::Failed);
    assert!(reason.contains("no longer in the worker's store"), "{reason}");
}

#[tokio::test]
async fn a_pruned_run_gives_its_outcome_and_is_not_started_again() {
    let farm = Farm::new();
    let first = farm.take("a", Some(open_lab()), None).await;
    assert_eq!(farm.prune(), 1);
    assert_eq!(farm.take("a", Some(open_lab()), None).await, first);
    assert_eq!(farm.take("a", None, None).await, first);
    assert_eq!(farm.host.runs(&RunFilter::default()).unwrap(), []);
}

#[tokio::test]
async fn a_job_that_was_only_noted_or_was_handed_back_still_runs() {
    let farm = Farm::new();
    farm.book.note(&run_id("a", EXECUTION)).unwrap();
    let denial = answer(&farm.take("a", Some(two_approvals()), None).await, Decision::Deny);
    assert_eq!(farm.take("b", Some(open_lab()), None).await, Reply::Declined);
    farm.take("a", None, denial).await;
    assert_eq!(ended(farm.take("b", Some(open_lab()), None).await).0, RunStatus::Completed);
}

#[tokio::test]
async fn a_cancel_tells_how_far_the_run_came() {
    let farm = Farm::new();
    let cancelled = |reason: &str| (RunStatus::Cancelled, reason.to_owned());
    assert_eq!(ended(farm.cancel("a").await), cancelled("cancelled by Ann before it began"));

    farm.take("b", Some(two_approvals()), None).await;
    assert_eq!(ended(farm.cancel("b").await), cancelled("cancelled by Ann"));

    let approval = answer(&farm.take("c", Some(two_approvals()), None).await, Decision::Approve);
    farm.take("c", None, approval).await;
    let half_done = cancelled(&format!("{HALF_DONE}\ncancelled by Ann"));
    assert_eq!(ended(farm.cancel("c").await), half_done);
    farm.prune();
    assert_eq!(ended(farm.cancel("c").await), half_done);
}

#[tokio::test]
async fn a_cancel_that_comes_too_late_leaves_the_outcome() {
    let farm = Farm::new();
    let completed = farm.take("a", Some(open_lab()), None).await;
    assert_eq!(farm.cancel("a").await, completed);
}

#[test]
fn a_phone_has_one_worker() {
    let farm = Farm::new();
    assert!(Book::open(&farm.host, "sim").is_err());
    assert!(Book::open(&farm.host, "sim:other").is_ok());
}

#[tokio::test]
async fn the_stricter_of_the_two_policies_applies() {
    let no_taps = json!({ "rules": [{ "tool": "tap", "decision": "deny", "reason": "no taps" }] });
    for (workers, jobs) in [(&no_taps, &json!("default")), (&json!({}), &no_taps)] {
        let mut farm = Farm::new();
        farm.host = farm.host.with(|options| options.policy = Policy::from_json(workers).unwrap());
        let mut job = open_lab();
        job["policy"] = jobs.clone();
        let (status, reason) = ended(farm.take("a", Some(job), None).await);
        assert_eq!(status, RunStatus::Failed);
        assert!(reason.contains("no taps"), "{reason}");
    }
}

#[tokio::test]
async fn a_secret_comes_only_from_the_worker() {
    let farm = Farm::new();
    let mut job = open_lab();
    job["workflow"]["parameters"] = json!([{ "name": "unset", "secret": true, "required": true }]);
    let (_, reason) = ended(farm.take("a", Some(job.clone()), None).await);
    assert!(reason.contains("start it with TAPLINE_PARAM_UNSET set"), "{reason}");

    job["parameters"] = json!({ "unset": "hunter2" });
    let (_, reason) = ended(farm.take("a", Some(job), None).await);
    assert!(reason.contains("is a secret") && !reason.contains("hunter2"), "{reason}");
    assert_eq!(farm.host.runs(&RunFilter::default()).unwrap(), []);
}

#[tokio::test]
async fn a_secret_answer_is_refused_and_the_question_stays() {
    let farm = Farm::new();
    let ask = json!({ "id": "ask", "kind": "input", "prompt": "Code?", "secret": true, "save_as": "code" });
    let asked = farm.take("a", Some(job(json!([ask]))), None).await;
    let again = farm.take("a", None, answer(&asked, Decision::Answer("123456".into()))).await;
    assert!(matches!(again, Reply::Waiting { refusal: Some(why), .. } if why.contains("secret")));
}

#[tokio::test]
async fn a_secret_that_a_job_does_not_declare_is_masked_too() {
    // The launcher shows this word.
    let mut secrets = Secrets::default();
    secrets.insert("word", "Settings");
    let farm = Farm { secrets, ..Farm::new() };
    let steps = json!([
        { "id": "look", "tool": "observe_screen", "save_as": "screen" },
        { "id": "ask", "tool": "tap", "args": { "text": "Setting" }, "optional": true,
          "policy": { "requires_approval": true } },
        { "id": "miss", "tool": "tap", "args": { "text": "Sittings" }, "timeout_ms": 1 },
    ]);
    let question = farm.take("a", Some(job(steps)), None).await;
    let outcome = farm.take("a", None, answer(&question, Decision::Deny)).await;
    for reply in [question, outcome] {
        let sent = json!(reply).to_string();
        assert!(sent.contains("{word}") && sent.contains("Bills"), "{sent}");
        assert!(!sent.contains("Settings"), "{sent}");
    }
}

#[tokio::test]
async fn a_huge_question_is_cut_short() {
    let ask =
        json!({ "id": "ask", "kind": "input", "prompt": "é".repeat(100_000), "save_as": "it" });
    let reply = Farm::new().take("a", Some(job(json!([ask]))), None).await;
    assert!(matches!(reply, Reply::Waiting { .. }) && json_size(&reply) < 10_000);
}

#[test]
fn a_run_names_its_job() {
    assert_eq!(job_of(&run_id("ann@example.org", EXECUTION)), Some(("ann@example.org", EXECUTION)));
    assert_eq!(job_of("ann@example.org"), None);
}

#[tokio::test]
async fn a_denial_ends_the_job_with_its_reason() {
    let farm = Farm::new();
    let mut denial = answer(&farm.take("a", Some(two_approvals()), None).await, Decision::Deny);
    denial.as_mut().unwrap().reason = Some("not ours".to_owned());
    let (_, reason) = ended(farm.take("a", None, denial).await);
    assert!(reason.ends_with("denied by a Temporal client: not ours"), "{reason}");
    assert!(!may_have_acted(&reason));
}

#[tokio::test]
async fn a_restored_worker_neither_repeats_a_lost_job_nor_hands_it_back() {
    let Farm { host, book, secrets, _folder: folder } = Farm::new();
    let options = host.options().clone();
    let backup = folder.path().join("backup.sqlite3");
    host.store().unwrap().backup(&backup).unwrap();
    let pay = job(
        json!([{ "id": "pay", "tool": "tap", "args": { "text": "Lab" }, "irreversible": true }]),
    );
    let turn =
        Turn { run: run_id("a", EXECUTION), job: Some(pay), answer: None, cancelled_by: None };
    turn.clone().take(&host, "sim", &book, &secrets).await.unwrap();
    drop((host, book));

    std::fs::copy(backup, &options.config.store_path).unwrap();
    let host = Host::new(options);
    let book = Book::open(&host, "sim").unwrap();
    let held = turn.clone().take(&host, "sim", &book, &secrets).await.unwrap_err();
    assert!(held.to_string().contains("is behind"), "{held}");

    host.store().unwrap().accept_loss("Ann").unwrap();
    let (_, reason) = ended(turn.take(&host, "sim", &book, &secrets).await.unwrap());
    assert!(may_have_acted(&reason), "{reason}");
    assert_eq!(host.runs(&RunFilter::default()).unwrap(), []);
}
