//! Screenshots, screens and logs.

use rusqlite::{Connection, Row};
use tapline_model::Evidence;

use crate::fault::Result;
use crate::journal::json;

pub(crate) fn save(db: &Connection, run: i64, evidence: &Evidence) -> Result<()> {
    let Evidence { sequence, note, log, scene, screenshot, .. } = evidence;
    let scene = scene.as_ref().map(serde_json::to_string).transpose()?;
    db.prepare_cached("INSERT OR REPLACE INTO workflow_evidence VALUES (?, ?, ?, ?, ?, ?)")?
        .execute((run, *sequence as i64, note, log, scene, screenshot))?;
    Ok(())
}

pub(crate) fn list(db: &Connection, run: i64) -> Result<Vec<Evidence>> {
    let evidence = |row: &Row<'_>| {
        let mut evidence = Evidence::default();
        evidence.sequence = row.get::<_, i64>(0)? as usize;
        evidence.note = row.get(1)?;
        evidence.log = row.get(2)?;
        evidence.scene = json(row, 3)?;
        evidence.screenshot = row.get(4)?;
        Ok(evidence)
    };
    db.prepare_cached(
        "SELECT sequence, note, log, scene, screenshot FROM workflow_evidence
         WHERE run = ? ORDER BY sequence",
    )?
    .query_and_then([run], evidence)?
    .collect()
}
