//! `cargo xtask mcp`: the official Python and TypeScript clients against the real server.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tapline_sim::SimPhone;
use tempfile::TempDir;

use crate::binary::{Binary, isolated, sim_file, target_dir, workspace};
use crate::python;

/// The clients' names for the protocol with an `initialize` handshake, and for the newest that both speak.
const HANDSHAKES: [&str; 2] = ["legacy", "auto"];

/// Runs the scripts in `xtask/mcp/`, then asks the phones what happened.
pub fn run() -> Result<()> {
    let sources = workspace().join("xtask/mcp");
    let binary = Binary::find()?;

    let python = python::with_requirements("mcp", &sources.join("requirements.txt"))?;
    let bills = [("sim", "Water"), ("sim-agent", "Internet"), ("sim-fresh", "Electricity")];
    drive(&python, &sources.join("client.py"), &binary, &bills)?;

    let bills = [("sim-waited", "Water"), ("sim-retried", "Water")];
    drive(Path::new("node"), &compile_typescript(&sources)?, &binary, &bills)?;

    println!("each phone paid its one bill");
    Ok(())
}

/// Runs `script` with each handshake. Each phone in `bills` must then have paid its payee once.
fn drive(program: &Path, script: &Path, binary: &Binary, bills: &[(&str, &str)]) -> Result<()> {
    for handshake in HANDSHAKES {
        let home = TempDir::with_prefix("tapline-mcp-")?;
        let mut client = isolated(program, home.path());
        client.arg(script).arg(binary.path()).arg(handshake);
        ensure!(client.status()?.success(), "{} failed ({handshake})", script.display());

        for &(phone, payee) in bills {
            let ledger = SimPhone::open(phone, sim_file(home.path(), phone))?.state().ledger;
            ensure!(
                matches!(&ledger[..], [only] if only.payee == payee),
                "{phone} paid {ledger:?}"
            );
        }
    }
    Ok(())
}

/// Installs the locked packages under `target/`, checks the script's types and gives its JavaScript.
fn compile_typescript(sources: &Path) -> Result<PathBuf> {
    let folder = target_dir().join("node/mcp");
    fs::create_dir_all(&folder)?;
    for name in ["client.ts", "package.json", "package-lock.json", "tsconfig.json"] {
        fs::copy(sources.join(name), folder.join(name))?;
    }
    for args in [&["ci", "--silent", "--ignore-scripts"][..], &["exec", "--no", "tsc"]] {
        let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
        let status = Command::new(npm).args(args).current_dir(&folder).status();
        ensure!(status.context("cannot run npm")?.success(), "`npm {}` failed", args.join(" "));
    }
    Ok(folder.join("client.js"))
}
