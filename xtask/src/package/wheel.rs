//! The wheel, as someone gets it who has Python but no Rust and no Java.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::binary::{isolated, workspace};
use crate::python;
use crate::user::{holds, succeeds};

const FLOW: &str = "appId: com.android.settings\n---\n- launchApp\n- assertVisible: Settings\n";

/// Builds the wheel in `outside`, installs it in a new environment there, and uses it.
pub(super) fn install_and_use(outside: &Path) -> Result<()> {
    let wheel = build(&outside.join("wheels"))?;
    let environment = outside.join("environment");
    succeeds(Command::new("python3").args(["-m", "venv"]).arg(&environment))?;

    let (programs, home) = (environment.join("bin"), tempfile::tempdir()?);
    let command = |program: &str| {
        let mut command = isolated(programs.join(program), home.path());
        command.env("PATH", &programs);
        command
    };
    succeeds(command("pip").args(["install", "--no-index"]).arg(wheel))?;

    succeeds(command("tapline").arg("init"))?;
    succeeds(command("tapline").args(["run", "hello.json", "-d", "sim"]))?.says(&["completed"])?;
    fs::write(home.path().join("flow.yaml"), FLOW)?;
    succeeds(command("tapline").args(["test", ".", "-d", "sim:tests"]))?.says(&["2 passed"])?;
    serves_studio(&mut command("tapline"))?;
    holds_the_helper(&programs.join("tapline"))
}

/// A debug build: the point is what the wheel holds, not the optimiser.
fn build(folder: &Path) -> Result<PathBuf> {
    let requirements = workspace().join("xtask/package/requirements.txt");
    let maturin = python::with_requirements("package", &requirements)?.with_file_name("maturin");
    let mut build = Command::new(maturin);
    build.current_dir(workspace()).args(["build", "--manifest-path", "crates/cli/Cargo.toml"]);
    succeeds(build.arg("--out").arg(folder))?;
    Ok(fs::read_dir(folder)?.next().context("maturin made no wheel")??.path())
}

fn serves_studio(tapline: &mut Command) -> Result<()> {
    tapline.args(["studio", "--no-open", "--port", "0", "-d", "sim"]).stdout(Stdio::piped());
    let mut studio = tapline.spawn()?;
    let served = studio.stdout.take().context("Studio has no stdout").and_then(|stdout| {
        let link = BufReader::new(stdout).lines().next().context("Studio printed no link")??;
        let parts = link.strip_prefix("http://").and_then(|rest| rest.split_once("/?token="));
        let (address, token) = parts.with_context(|| format!("`{link}` is no link"))?;
        holds(&get(address, token, "/")?, &["200 OK", "<title>"])?;
        holds(&get(address, token, "/api/runs")?, &["200 OK", "hello"])
    });
    studio.kill()?;
    studio.wait()?;
    served
}

fn get(address: &str, token: &str, path: &str) -> Result<String> {
    let mut stream = TcpStream::connect(address)?;
    let headers = format!("Host: {address}\r\nAuthorization: Bearer {token}\r\nConnection: close");
    write!(stream, "GET {path} HTTP/1.1\r\n{headers}\r\n\r\n")?;
    let mut reply = String::new();
    stream.read_to_string(&mut reply)?;
    Ok(reply)
}

fn holds_the_helper(tapline: &Path) -> Result<()> {
    let dex = fs::read(workspace().join("crates/android-adb/helper/helper.dex"))?;
    let is_inside = fs::read(tapline)?.windows(dex.len()).any(|part| part == dex);
    ensure!(is_inside, "the installed binary lacks the helper");
    Ok(())
}
