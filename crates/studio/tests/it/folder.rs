//! Studio reads and writes only inside its folder.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::json;
use tapline_host::model::{Step, Suspended, Task, TaskOutcome, TaskRunner, ToolExecutor};
use tapline_host::runner::{Runner, Start};

use crate::support::*;

fn go_home() -> String {
    workflow(&[], &[vec![tool("press_home", json!({}))]])
}

#[test]
fn a_file_outside_hidden_or_of_the_store_is_refused() {
    let studio = Fixture::new();
    studio.invites().create("ada").unwrap();
    for name in ["../outside.json", ".git/hidden.json", ".maestro/fine.json"] {
        studio.write(name, go_home());
    }
    let absolute = studio.path("../outside.json").canonicalize().unwrap();
    for file in [
        "../outside.json",
        "../missing.json",
        "missing/../../outside.json",
        absolute.to_str().unwrap(),
        ".git/hidden.json",
        "runs.sqlite3",
        "runs.sqlite3-wal",
        "runs.sqlite3-studio/address",
        "runs.sqlite3-phones/sim.json",
        "runs.sqlite3-fleet/id",
        "runs.sqlite3-mcp/notes.json",
    ] {
        studio.post("/api/runs", json!({ "file": file })).refusal(403, "forbidden");
    }
    let on_recordings = json!({ "file": ".maestro/fine.json", "device": "recorded:.." });
    studio.post("/api/runs", on_recordings).refusal(403, "forbidden");
    studio.post("/api/runs", json!({ "file": "missing.json" })).refusal(404, "not_found");
    assert_eq!(studio.get("/api/runs")["runs"], json!([]));
    studio.post("/api/runs", json!({ "file": ".maestro/fine.json" })).expect(201);
}

#[test]
fn a_flow_cannot_name_a_file_outside() {
    let studio = Fixture::new();
    studio.write("../private.js", "a private line (");
    studio.write("../sub.yaml", "appId: x\n---\n- a private line\n");
    for command in ["runScript: ../private.js", "runFlow: ../sub.yaml"] {
        studio.write("flow.yaml", format!("appId: org.example.bills\n---\n- {command}\n"));
        let why =
            studio.post("/api/runs", json!({ "file": "flow.yaml" })).refusal(400, "bad_request");
        assert!(why.contains("outside") && !why.contains("a private line"), "{why}");
    }
}

#[test]
fn a_step_cannot_send_or_write_a_file_outside() {
    let studio = Fixture::new();
    studio.write("../app.apk", "apk");
    let outside = studio.path("../app.apk");
    for step in [
        tool("install_app", json!({ "path": outside })),
        tool("pull_file", json!({ "phone_path": "/sdcard/a", "path": outside })),
    ] {
        studio.write_flow(&[], &[vec![step]]);
        let id = studio.start(json!({}));
        studio.decide(&studio.token, &studio.question(), "approve", json!({})).expect(200);
        let run = studio.run_once(&id, "failed");
        assert!(run["error"].as_str().unwrap().contains("outside"), "{run}");
    }
}

#[test]
fn a_screenshot_is_not_saved_or_compared_outside() {
    let studio = Fixture::new();
    let (inside, outside) = (studio.path("home.png"), studio.path("../home.png"));
    let run = |step, status| {
        studio.write_flow(&[], &[vec![asking(step)]]);
        let id = studio.start(json!({}));
        studio.decide(&studio.token, &studio.question(), "approve", json!({})).expect(200);
        studio.run_once(&id, status)["error"].to_string()
    };
    run(tool("save_screenshot", json!({ "path": inside })), "completed");
    assert!(run(tool("save_screenshot", json!({ "path": outside })), "failed").contains("outside"));
    assert!(!outside.exists());

    std::fs::rename(&inside, &outside).unwrap();
    for args in [json!({ "path": outside }), json!({ "path": inside, "fallback_path": outside })] {
        assert!(run(tool("compare_screenshot", args), "failed").contains("outside"));
    }
}

#[test]
fn a_map_of_recorded_screens_cannot_name_a_dump_outside() {
    let studio = Fixture::new();
    let dump = r#"<hierarchy rotation="0"><node text="Hi" class="android.widget.TextView"
        package="a.b" bounds="[0,0][100,100]"/></hierarchy>"#;
    studio.write("flow.json", go_home());
    for (file, status) in [("../../home.xml", 403), ("home.xml", 201)] {
        studio.write(&format!("dumps/{file}"), dump);
        let map = json!({ "start": "home", "screens": { "home": { "file": file } } });
        studio.write("dumps/map.json", map.to_string());
        let start = json!({ "file": "flow.json", "device": "recorded:dumps" });
        studio.post("/api/runs", start).expect(status);
    }
}

/// Stands in for a model, and reaches any goal by opening Lab.
struct Planner;

#[async_trait]
impl TaskRunner for Planner {
    async fn run(
        &self,
        task: &Task,
        executor: &mut dyn ToolExecutor,
    ) -> Result<TaskOutcome, Suspended> {
        executor.execute(&Step::tool("open", "open_app", [("target", "Lab")]), &[].into()).await?;
        Ok(TaskOutcome::completed(&task.id, "done"))
    }
}

#[test]
fn a_goal_of_another_process_is_recorded_only_inside() {
    for (place, is_recorded) in [("flows", true), ("../flows", false)] {
        let mut studio = Fixture::new();
        let goal = json!({ "kind": "goal", "goal": "Open the lab" });
        let pause = asking(tool("get_foreground_app", json!({})));
        let file = format!("{place}/flow.json");
        studio.write(&file, workflow(&[], &[vec![goal, pause]]));
        let host = studio.other_host();
        let plan = host.load(&studio.path(&file)).unwrap().into_plan().unwrap();
        // A bare runner writes no recording, so that is left to whoever resumes the run.
        let runner = Runner::new(host.store().unwrap()).task_runner(|_| Arc::new(Planner));
        let run = block_on(runner.start(plan, &studio.sim(), Start::default())).unwrap();

        studio.decide(&studio.token, &studio.question(), "approve", json!({})).expect(200);
        studio.run_once(&run.id, "completed");
        // Studio stops only when it has tidied up after its runs.
        studio.restart();
        assert_eq!(studio.path(&format!("{place}/recordings/flow.s0.json")).exists(), is_recorded);
    }
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_outside() {
    use std::os::unix::fs::symlink;

    let studio = Fixture::new();
    studio.write("../shelf/flow.json", go_home());
    for (link, target) in [
        ("link.json", "../shelf/flow.json"),
        ("broken.json", "../shelf/missing.json"),
        ("store.json", "runs.sqlite3"),
        ("skills", "../shelf"),
        ("recordings", "../shelf"),
    ] {
        symlink(target, studio.path(link)).unwrap();
    }
    for file in ["link.json", "broken.json", "store.json", "skills/flow.json"] {
        studio.post("/api/runs", json!({ "file": file })).refusal(403, "forbidden");
    }

    let start = || studio.post("/api/runs", json!({ "file": "flow.json" }));
    studio.write_flow(&[], &[vec![json!({ "kind": "skill", "skill_id": "flow" })]]);
    assert!(start().refusal(400, "bad_request").contains("skills were sought"));
    studio.write_flow(&[], &[vec![json!({ "kind": "goal", "goal": "Go home" })]]);
    start().refusal(403, "forbidden");
}
