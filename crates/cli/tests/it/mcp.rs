//! `tapline mcp`, line by line.

mod asking;
mod client;
mod long_runs;

use serde_json::{Value, json};
use tapline_sim::Handset;

use self::client::Client;
use crate::desk::{Desk, ask_server};

#[test]
fn a_line_that_is_no_request_gets_an_error_with_its_id_if_that_can_be_read() {
    const PARSE_ERROR: i32 = -32700;
    const INVALID_REQUEST: i32 = -32600;
    let mut client = Client::new(&Desk::new(), "");
    let call = |text: &str| {
        let params = format!(r#"{{"name":"call_tool","arguments":{{"tool":{text}}}}}"#);
        format!(r#"{{"method":"tools/call","params":{params},"jsonrpc":"2.0","id":"a"}}"#)
    };
    let huge = format!(r#"{{"id":7,"method":"ping","params":"{}"}}"#, "x".repeat(17 << 20));
    for (line, code, id) in [
        ("nonsense".to_owned(), PARSE_ERROR, json!(null)),
        (r#"{"jsonrpc":"2.0","id":7,"method":"tools/li"#.to_owned(), PARSE_ERROR, json!(7)),
        (call(r#""half \ud83d""#), PARSE_ERROR, json!("a")),
        (call("1e999"), PARSE_ERROR, json!("a")),
        (call(&("[".repeat(5000) + &"]".repeat(5000))), PARSE_ERROR, json!("a")),
        (r#"{"id":7,"method":"ping"}"#.to_owned(), INVALID_REQUEST, json!(7)),
        (r#"{"jsonrpc":"2.0","id":7,"method":5}"#.to_owned(), INVALID_REQUEST, json!(7)),
        (r#"{"jsonrpc":"2.0","id":1.5,"method":"ping"}"#.to_owned(), INVALID_REQUEST, json!(null)),
        ("[]".to_owned(), INVALID_REQUEST, json!(null)),
        (huge, INVALID_REQUEST, json!(7)),
    ] {
        client.write(line.as_bytes());
        let reply = client.read();
        assert_eq!((&reply["error"]["code"], &reply["id"]), (&json!(code), &id), "{line:.80}");
    }
    client.write(b"{\"jsonrpc\":\"2.0\",\"id\":8,\"method\":\"\xff\"}");
    assert_eq!(client.read()["id"], 8);
    let id = client.request("tools/call", json!({ "name": 5 }));
    assert!(client.reply_to(id)["error"]["code"].is_i64());

    // These get nothing, so the next line is the answer to the ping.
    for line in ["", r#"{"method":"notifications/cancelled"}"#, r#"{"id":1,"error":5}"#] {
        client.write(line.as_bytes());
    }
    let id = client.request("ping", json!({}));
    assert_eq!(client.read()["id"], id);
}

#[test]
fn every_input_schema_keeps_to_what_model_vendors_accept() {
    fn check(schema: &Value) {
        let known =
            "type description properties required additionalProperties default minimum maximum";
        for key in schema.as_object().unwrap().keys() {
            assert!(known.split(' ').any(|it| it == key), "{key} in {schema}");
        }
        if schema["type"].as_str().unwrap() == "object" {
            schema["properties"].as_object().unwrap().values().for_each(check);
        }
    }
    let mut client = Client::new(&Desk::new(), "");
    let id = client.request("tools/list", json!({}));
    let tools = client.reply_to(id)["result"]["tools"].take();
    assert_eq!(tools.as_array().unwrap().len(), 12);
    for tool in tools.as_array().unwrap() {
        assert_eq!(tool["inputSchema"]["type"], "object");
        check(&tool["inputSchema"]);
    }
}

#[test]
fn calls_that_are_sent_together_are_made_in_order_and_each_once() {
    let desk = Desk::new();
    let mut client = Client::new(&desk, "");
    let taps = ["Lab", "Counter", "Add one", "Add one", "Add one"];
    let ids = taps.map(|text| client.begin("call_tool", client::tap(text)));
    for id in ids {
        assert_eq!(client.result_of(id)["status"], "completed");
    }
    assert_eq!(desk.sim().state().counter, 3);
}

#[test]
fn a_saved_tap_on_a_point_keeps_its_place_and_its_hold() {
    let desk = Desk::new();
    let scene = desk.sim().peek().unwrap();
    let icon = scene.elements().find(|element| element.text == "Lab").unwrap().bounds;
    let (x, y) = ((icon.left + 3).to_string(), (icon.top + 4).to_string());
    let point = format!("{x},{y}");
    let mut client = Client::new(&desk, "");
    for args in [
        json!({ "x": x, "y": y }),
        json!({ "point": point }),
        json!({ "x": x, "y": y, "hold_ms": "100" }),
    ] {
        client.call("call_tool", json!({ "tool": "tap_point", "args": args }));
        client.call("call_tool", json!({ "tool": "press_home" }));
    }
    let reply = client.call("save_workflow", json!({ "path": "lab.json", "task": "Open it" }));
    assert!(reply.to_string().contains("fragile at `step-1`, `step-4`, `step-7`"), "{reply}");

    let saved: Value =
        serde_json::from_slice(&std::fs::read(desk.path("lab.json")).unwrap()).unwrap();
    let steps = &saved["steps"];
    assert!(steps[0]["tool"] == "tap" && steps[0]["args"]["point"].is_string(), "{saved}");
    assert_eq!(steps[3]["args"], json!({ "point": point }));
    assert_eq!(steps[6]["args"]["hold_ms"], "100");
    desk.expect(0, "run lab.json -d sim");
}

#[test]
fn a_note_about_a_run_is_pruned_with_it() {
    let desk = Desk::new();
    ask_server(desk.command("mcp -d sim"), "call_tool", client::tap("Lab"));
    ask_server(desk.command("mcp"), "save_workflow", json!({ "path": "a.json", "task": "Open" }));
    let notes = || desk.files("workflows/workflows.sqlite3-mcp").len();
    desk.expect(0, "prune");
    assert_eq!(notes(), 1);
    desk.expect(0, "prune --older-than 0s");
    assert_eq!(notes(), 0);
}
