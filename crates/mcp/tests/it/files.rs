use std::fs;

use serde_json::json;

use crate::agent::{Agent, step, workflow};

#[tokio::test(start_paused = true)]
async fn files_stay_inside_the_folder_and_none_is_replaced() {
    let agent = Agent::new();
    agent.tap("Lab").await;
    let flow = workflow(json!([step("press_home", json!({}))]));
    agent.write("../outside.json", &flow);
    agent.write("mine.json", &flow);
    let mut outside =
        vec!["../outside.json", "../absent.json", "new/../../a.json", ".hidden/a.json"];
    let absolute = agent.path("../outside.json").canonicalize().unwrap();
    outside.push(absolute.to_str().unwrap());
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("..", agent.path("up")).unwrap();
        outside.extend(["up/outside.json", "up/new.json"]);
    }
    for path in outside {
        agent.is_refused("run_workflow", json!({ "path": path }), "hidden, or outside").await;
        agent
            .is_refused("save_workflow", json!({ "path": path, "task": "A" }), "hidden, or outside")
            .await;
    }
    agent.is_refused("read_screen", json!({ "phone": "recorded:.." }), "hidden, or outside").await;
    let map = json!({ "start": "home", "screens": { "home": { "file": "../home.xml" } } });
    agent.write("map.json", &map);
    agent.is_refused("read_screen", json!({ "phone": "recorded:." }), "hidden, or outside").await;

    for (path, why) in [
        ("mine.json", "never overwritten"),
        ("run.sh", "does not end in .json"),
        ("recordings/flow.goal.json", "among the skills or recordings"),
        ("a/Skills/sign-in.json", "among the skills or recordings"),
    ] {
        agent.is_refused("save_workflow", json!({ "path": path, "task": "A" }), why).await;
    }
    assert_eq!(fs::read_to_string(agent.path("mine.json")).unwrap(), flow.to_string());
    let inside = json!({ "path": agent.path("./mine.json") });
    assert_eq!(agent.get("run_workflow", inside).await["status"], "completed");
}

#[tokio::test(start_paused = true)]
async fn recorded_screens_are_sought_in_the_servers_folder() {
    let agent = Agent::new();
    let node = r#"<node text="Saved" class="android.widget.TextView" bounds="[0,0][90,90]"/>"#;
    fs::write(agent.path("dump.xml"), format!("<hierarchy>{node}</hierarchy>")).unwrap();
    let reply = agent.ask("read_screen", json!({ "phone": "recorded:dump.xml" })).await;
    assert!(!reply.is_error() && reply.text().contains("Saved"), "{}", reply.text());
}
