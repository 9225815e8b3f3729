//! Each dump parses whole, and each suggested selector finds its own element.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::json;
use tapline_device::{Scene, Selector};

use crate::binary::Binary;
use crate::suite::same;
use crate::user::{User, step};

#[derive(Deserialize)]
struct Listing {
    nodes: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    node_id: String,
    selector: Option<BTreeMap<String, String>>,
}

/// `row` is the dump's row in the table of sources, which starts with its node count.
pub(super) fn check(binary: &Binary, dump: &Path, row: Option<&str>) -> Result<()> {
    let path = dump.to_string_lossy();
    let user = User::new(binary)?.with_phone(&format!("recorded:{path}"), "stock");
    let listing = user.tapline(&["screen", "--json", "--from", &path])?.exits(0)?;
    let Listing { nodes } = serde_json::from_str(&listing.stdout)?;
    if let Some(count) = row.and_then(|row| row.split('|').next()) {
        same(nodes.len(), count.trim().parse::<usize>()?).context("the node count")?;
    }

    let suggested: Vec<_> =
        nodes.iter().filter_map(|node| Some((&node.node_id, node.selector.as_ref()?))).collect();
    let scene = Scene::from_dump(&fs::read_to_string(dump)?)?;
    for (node_id, fields) in &suggested {
        let selector = Selector::from_fields("", *fields).ok().context("an invalid selector")?;
        same(&selector.resolve(&scene)?.element.node_id(), *node_id).context(selector)?;
    }
    if suggested.is_empty() {
        return Ok(());
    }

    // Pasted into a workflow, a selector also passes through validation and placeholders.
    let steps = suggested.iter().map(|(_, fields)| step("find_element", json!(fields)));
    let found = user.completes(steps)?;
    same(found.len(), suggested.len())?;
    for ((node_id, fields), found) in suggested.iter().zip(found) {
        same(&found[0]["node_id"], *node_id).with_context(|| json!(fields))?;
    }
    Ok(())
}
