//! `cargo xtask mcp`: the official Python client against the real server.

use anyhow::{Result, ensure};
use tapline_sim::SimPhone;
use tempfile::TempDir;

use crate::binary::{Binary, isolated, workspace};
use crate::python;

/// The client's names for the protocol with an `initialize` handshake, and for the newest that both speak.
const HANDSHAKES: [&str; 2] = ["legacy", "auto"];

/// Runs `xtask/mcp/client.py`, then asks the phones what happened.
pub fn run() -> Result<()> {
    let (python, binary) = (
        python::with_requirements("mcp", &workspace().join("xtask/mcp/requirements.txt"))?,
        Binary::find()?,
    );
    for handshake in HANDSHAKES {
        let home = TempDir::with_prefix("tapline-mcp-")?;
        let mut script = isolated(&python, home.path());
        script.arg(workspace().join("xtask/mcp/client.py")).arg(binary.path()).arg(handshake);
        ensure!(script.status()?.success(), "the client failed ({handshake})");

        for (phone, payee) in
            [("sim", "Water"), ("sim-agent", "Internet"), ("sim-fresh", "Electricity")]
        {
            let state =
                home.path().join(format!("workflows/workflows.sqlite3-phones/{phone}.json"));
            let ledger = SimPhone::open(phone, state)?.state().ledger;
            ensure!(
                matches!(&ledger[..], [only] if only.payee == payee),
                "{phone} paid {ledger:?}"
            );
        }
    }
    println!("each phone paid its one bill");
    Ok(())
}
