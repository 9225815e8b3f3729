use tapline_model::RunStatus::{Cancelled, Completed, Failed, Running, Waiting};
use tapline_model::{Event, EventKind, Evidence, Run, Store};
use tapline_store::{FindError, RunFilter, SqliteStore};

use crate::{Sandbox, at, plan, result, rows, set_status, start};

/// Five runs, stored out of order, each named for the second in which it began and last changed.
async fn five_runs(sandbox: &Sandbox) -> SqliteStore {
    let store = sandbox.open("store");
    for (second, device, status) in [
        (2, "b", Failed),
        (1, "a", Waiting),
        (5, "a", Completed),
        (3, "b", Running),
        (4, "a", Cancelled),
    ] {
        let mut run = Run::new(second.to_string(), "flow", device, at(second));
        run.status = status;
        run.variables.insert("n".into(), second.into());
        run.step_results.push(result(0));
        run.events.push(Event::new(EventKind::Resumed, &run, at(second), ""));
        store.create_run(&run, &plan(&run.id)).await.unwrap();
        store.save_evidence(&run.id, &Evidence::default()).await.unwrap();
    }
    store
}

fn ids(store: &SqliteStore, filter: RunFilter) -> String {
    store.list_runs(&filter).unwrap().into_iter().map(|run| run.id).collect()
}

#[tokio::test]
async fn runs_are_listed_newest_first_by_filter() {
    let sandbox = Sandbox::new();
    let (store, all) = (five_runs(&sandbox).await, RunFilter::default);
    assert_eq!(ids(&store, all()), "54321");
    assert_eq!(ids(&store, all().limit(2)), "54");
    assert_eq!(ids(&store, all().device("a")), "541");
    assert_eq!(ids(&store, all().unfinished()), "31");
    assert_eq!(ids(&store, all().unfinished().device("a")), "1");

    let latest = store.list_runs(&all().unfinished()).unwrap().remove(0);
    assert!(latest.interrupted && latest.variables["n"] == 3 && latest.step_results.is_empty());
    assert_eq!(store.list_runs(&all().with_results()).unwrap()[0].step_results, [result(0)]);

    set_status(&store, "3", Completed).await;
    set_status(&store, "2", Running).await;
    assert_eq!(ids(&store, all().unfinished()), "21");
}

#[tokio::test]
async fn a_unique_prefix_names_a_run() {
    let sandbox = Sandbox::new();
    let store = sandbox.open("store");
    start(&store, "ab").await;
    assert_eq!(store.find_run(""), Err(FindError::Unknown(String::new())));
    for id in ["abc", "a%x", "b_1"] {
        start(&store, id).await;
    }
    for (prefix, id) in [("ab", "ab"), ("a%", "a%x"), ("b", "b_1")] {
        assert_eq!(store.find_run(prefix).unwrap(), id);
    }
    for prefix in ["%", "a_", "AB", "abcd"] {
        assert_eq!(store.find_run(prefix), Err(FindError::Unknown(prefix.into())));
    }
    assert_eq!(
        store.find_run("a").unwrap_err().to_string(),
        "`a` is the start of several runs, such as a%x, ab, abc; give more of it"
    );
}

#[tokio::test]
async fn pruning_removes_old_ended_runs_with_all_that_was_theirs() {
    let sandbox = Sandbox::new();
    let store = five_runs(&sandbox).await;
    assert_eq!(store.prune(at(2)), Ok(0));
    assert_eq!(store.prune(at(4) + jiff::SignedDuration::from_millis(1)), Ok(2));
    assert_eq!(ids(&store, RunFilter::default()), "531");
    for table in ["step_results", "events", "variables", "evidence", "plans"] {
        assert_eq!(rows(&store, &format!("workflow_{table}")), 3, "{table}");
    }
    assert_eq!(rows(&store, "workflow_definitions"), 4);
    assert_eq!(store.get_definition("flow").await.unwrap().unwrap().title, "4");

    assert_eq!(store.prune(jiff::Timestamp::MAX), Ok(1));
    assert_eq!(store.get_plan("1").await.unwrap(), plan("1"));
}
