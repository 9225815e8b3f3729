//! Each test here starts copies of this program that run only that test, in the role of a child.

use std::io::{self, BufRead, BufReader, Read};
use std::process::{self, Child, Command, Stdio};
use std::{env, thread};

use tapline_model::{Checkpoint, Claim, PhoneUse, Run, Store};
use tapline_store::{RunFilter, SqliteStore};

use crate::claims::USB;
use crate::{Sandbox, get, result, start};

const STORE_OF_CHILD: &str = "TAPLINE_TEST_STORE";

fn spawn_child(sandbox: &Sandbox) -> Child {
    Command::new(env::current_exe().unwrap())
        .args([thread::current().name().unwrap(), "--exact", "--nocapture"])
        .env(STORE_OF_CHILD, sandbox.path("new/store"))
        .env("TAPLINE_HOME", sandbox.path("home"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap()
}

fn await_line(child: &mut Child, ending: &str) {
    let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().ends_with(ending)), "the child ended early");
}

async fn take_step(store: &SqliteStore, run: &mut Run, claim: &Claim, sequence: usize) {
    run.variables.insert("steps".into(), (sequence + 1).into());
    let (results, changed) = ([result(sequence)], ["steps".to_owned()]);
    let mut checkpoint = Checkpoint::new(run, "");
    (checkpoint.results, checkpoint.changed_variables) = (&results, &changed);
    store.checkpoint(claim, checkpoint).await.unwrap();
}

#[tokio::test]
async fn many_processes_create_and_write_one_store_at_once() {
    const CHILDREN: usize = 8;
    const RUNS_EACH: usize = 4;
    const STEPS: usize = 5;
    if let Some(path) = env::var_os(STORE_OF_CHILD) {
        println!("ready");
        io::stdin().read_to_end(&mut Vec::new()).unwrap();
        for number in 0..RUNS_EACH {
            let store = SqliteStore::open(&path).unwrap();
            let (mut run, claim) = start(&store, &format!("{}-{number}", process::id())).await;
            for sequence in 0..STEPS {
                take_step(&store, &mut run, &claim, sequence).await;
            }
        }
        return;
    }
    let sandbox = Sandbox::new();
    let mut children: Vec<_> = (0..CHILDREN).map(|_| spawn_child(&sandbox)).collect();
    children.iter_mut().for_each(|child| await_line(child, "ready"));
    children.iter_mut().for_each(|child| drop(child.stdin.take()));
    assert!(children.iter_mut().all(|child| child.wait().unwrap().success()));

    let runs = sandbox.open("new/store").list_runs(&RunFilter::default().with_results()).unwrap();
    let steps: Vec<_> = runs.iter().map(|run| run.step_results.len()).collect();
    assert_eq!(steps, [STEPS; CHILDREN * RUNS_EACH]);
}

#[tokio::test]
async fn a_killed_process_leaves_whole_checkpoints_and_no_lease() {
    const PROMISED: usize = 20;
    if let Some(path) = env::var_os(STORE_OF_CHILD) {
        let store = SqliteStore::open(path).unwrap();
        let (mut run, claim) = start(&store, "a").await;
        let _phone = store.claim_phone(&USB, "a", PhoneUse::AsItIs).await.unwrap();
        thread::spawn(|| {
            // Ends a child whose parent has failed.
            io::stdin().read_to_end(&mut Vec::new()).unwrap();
            process::exit(1);
        });
        for sequence in 0.. {
            take_step(&store, &mut run, &claim, sequence).await;
            if sequence + 1 == PROMISED {
                println!("under way");
            }
        }
    }
    let sandbox = Sandbox::new();
    let mut child = spawn_child(&sandbox);
    await_line(&mut child, "under way");
    let store = sandbox.open("new/store");
    let holder = format!("process {}", child.id());
    let run_held = store.claim_run("a").await.unwrap_err();
    let phone_held = store.claim_phone(&USB, "b", PhoneUse::AsItIs).await.unwrap_err();
    assert_eq!(run_held.to_string(), format!("run a is held by {holder}"));
    assert_eq!(phone_held.to_string(), format!("usb is held by run a, in {holder}"));
    assert!(!get(&store, "a").await.interrupted);

    child.kill().unwrap();
    child.wait().unwrap();
    let run = get(&store, "a").await;
    assert!(run.interrupted && run.step_results.len() >= PROMISED);
    assert_eq!(run.variables["steps"], run.step_results.len());
    store.claim_run("a").await.unwrap();
    store.claim_phone(&USB, "a", PhoneUse::AsLeft).await.unwrap();
}
