use tapline_store::BatchBook;

use super::{Sandbox, start};

fn runs_in(book: &BatchBook) -> Vec<String> {
    let mut ids = Vec::new();
    book.for_each_row(|row| ids.push(row.run.id)).unwrap();
    ids
}

#[tokio::test]
async fn an_id_whose_run_was_never_created_can_be_bound_in_another_book() {
    let sandbox = Sandbox::new();
    let store = sandbox.open("runs.sqlite3");
    let [died, lives] = ["died", "lives"].map(|name| store.open_batch(name, None).unwrap());

    died.bind(None, 1, &[], "job").unwrap();
    lives.bind(None, 1, &[], "job").unwrap();
    assert_eq!(runs_in(&lives), [""; 0]);

    start(&store, "job").await;
    assert_eq!(runs_in(&lives), ["job"]);
    assert_eq!(runs_in(&died), [""; 0]);
}
