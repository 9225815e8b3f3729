//! Conditions and expected states, through the public API.
#![cfg(test)]

mod check;
mod evaluate;
mod expected;

use serde_json::{Value, json};
use tapline_device::Scene;
use tapline_model::Condition;

fn condition(kind: &str, params: Value) -> Condition {
    serde_json::from_value(json!({ "kind": kind, "params": params })).unwrap()
}

fn bill() -> Scene {
    Scene::from_dump(
        r#"<hierarchy><node package="org.example.bills" bounds="[0,0][1080,2400]">
             <node text="Total 12.50 (net)" bounds="[0,0][1080,100]"/>
             <node text="Note: {amount}" bounds="[0,100][1080,200]"/>
             <node content-desc="Pay now" resource-id="org.example.bills:id/pay" clickable="true"
                   bounds="[0,200][1080,300]"/>
             <node text="Autopay" checkable="true" checked="true" bounds="[0,300][1080,400]"/>
           </node></hierarchy>"#,
    )
    .unwrap()
}
