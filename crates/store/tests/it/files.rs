use std::fs;

use rusqlite::Connection;
use rusqlite::config::DbConfig;
use tapline_model::Store;
use tapline_store::SqliteStore;

use crate::{Sandbox, start};

/// Opens `name` both ways, and checks that it is refused for `reason` with nothing changed.
fn assert_refused_untouched(sandbox: &Sandbox, name: &str, reason: &str) {
    let path = sandbox.path(name);
    let state = || (fs::read(&path).ok(), sandbox.names_in(""));
    let before = state();
    for error in
        [SqliteStore::open(&path).unwrap_err(), SqliteStore::open_existing(&path).unwrap_err()]
    {
        let error = error.to_string();
        assert!(error.contains(reason) && error.contains(name), "{error}");
    }
    assert!(state() == before, "{name} was changed");
}

#[test]
fn what_is_not_a_store_is_refused_and_left_alone() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("notes.txt"), "buy milk").unwrap();
    fs::write(sandbox.path("newline.txt"), "\n").unwrap();
    fs::create_dir(sandbox.path("folder")).unwrap();
    for (name, mode, leaves_log) in
        [("plain.db", "DELETE", false), ("logged.db", "WAL", false), ("crashed.db", "WAL", true)]
    {
        let db = Connection::open(sandbox.path(name)).unwrap();
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, leaves_log).unwrap();
        db.execute_batch(&format!("PRAGMA journal_mode = {mode}; CREATE TABLE t (n)")).unwrap();
    }
    for name in ["notes.txt", "newline.txt", "folder", "plain.db", "logged.db", "crashed.db"] {
        assert_refused_untouched(&sandbox, name, "is not a Tapline database");
    }
}

#[test]
fn a_newer_store_is_refused_and_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.open("future");
    Connection::open(sandbox.path("future"))
        .unwrap()
        .pragma_update(None, "user_version", 99)
        .unwrap();
    assert_refused_untouched(&sandbox, "future", "written by a newer Tapline (schema 99;");
}

#[tokio::test]
async fn a_store_that_was_cut_short_is_called_damaged() {
    let sandbox = Sandbox::new();
    start(&sandbox.open("cut"), "a").await;
    fs::File::options().write(true).open(sandbox.path("cut")).unwrap().set_len(6000).unwrap();
    assert_refused_untouched(&sandbox, "cut", "is damaged");
}

#[test]
fn only_open_creates_and_an_empty_file_counts_as_none() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("empty"), "").unwrap();
    for name in ["empty", "deep/er/store"] {
        let before = sandbox.names_in("");
        assert!(SqliteStore::open_existing(sandbox.path(name)).unwrap().is_none());
        assert_eq!(sandbox.names_in(""), before);
        sandbox.open(name);
        assert!(SqliteStore::open_existing(sandbox.path(name)).unwrap().is_some());
    }
}

#[tokio::test]
async fn the_log_of_a_deleted_store_is_not_replayed_into_a_new_one() {
    let sandbox = Sandbox::new();
    let store = sandbox.open("store");
    start(&store, "old").await;
    let log = fs::read(sandbox.path("store-wal")).unwrap();
    drop(store);
    fs::remove_file(sandbox.path("store")).unwrap();
    fs::write(sandbox.path("store-wal"), log).unwrap();
    assert_eq!(sandbox.open("store").get_run("old").await, Ok(None));
}

#[cfg(unix)]
#[tokio::test]
async fn only_the_owner_can_read_any_of_it() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new();
    let store = sandbox.open("new/store");
    let _claim = start(&store, "a").await;
    store.claim_phone(&crate::claims::USB, "a", tapline_model::PhoneUse::AsItIs).await.unwrap();
    assert!(sandbox.path("new/store-wal").exists());
    for folder in ["", "new", "new/store-locks", "home", "home/phones"] {
        for name in sandbox.names_in(folder) {
            let mode = fs::metadata(sandbox.path(folder).join(&name)).unwrap().permissions().mode();
            assert_eq!(mode & 0o077, 0, "{folder}/{name}");
        }
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_leads_to_the_same_store_and_locks() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink("real", sandbox.path("link")).unwrap();
    let _claim = start(&sandbox.open("link"), "a").await;
    let refusal = sandbox.open("real").claim_run("a").await;
    assert!(matches!(refusal, Err(tapline_model::StoreError::RunHeld { .. })));
}
