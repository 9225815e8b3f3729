//! `cargo xtask package`: the packages as a stranger gets them. The binary is installed from them,
//! by `--git` and from a wheel, and single crates are used from projects outside the checkout.

mod wheel;

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};

use crate::binary::{cargo, isolated, target_dir, workspace};
use crate::suite::Suite;
use crate::user::succeeds;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const UNPUBLISHED: [&str; 4] = ["tapline-fuzz", "tapline-rig", "tapline-tests", "tapline-xtask"];
const TOKIO: &str = r#"tokio = { version = "1", features = ["macros", "rt"] }"#;

/// A crate, and the dependency that a project needs beside it to run its front page's example.
const USED_ALONE: [(&str, &str); 3] =
    [("tapline-schema", ""), ("tapline-android-adb", TOKIO), ("tapline-runner", TOKIO)];

/// Packages the workspace, and tries each way of using the result.
pub fn run() -> Result<ExitCode> {
    let outside = tempfile::tempdir()?;
    let outside = outside.path();
    let patches = &unpack(outside)?;
    let mut suite = Suite::default();
    suite.add("install from the packages".to_owned(), || {
        let package = outside.join(format!("tapline-{VERSION}"));
        install(outside, "from-packages", |install| {
            install.arg("--path").arg(&package).arg("--config").arg(patches)
        })
    });
    suite.add("install by --git".to_owned(), || {
        let url = format!("file://{}", workspace().display());
        install(outside, "by-git", |install| install.args(["--locked", "--git", &url, "tapline"]))
    });
    suite.add("install the wheel".to_owned(), || wheel::install_and_use(outside));
    for (name, beside) in USED_ALONE {
        suite.add(format!("use {name} alone"), move || use_alone(outside, patches, name, beside));
    }
    Ok(suite.run(1))
}

/// Unpacks every package into `outside`, and returns a cargo configuration that makes them stand
/// in for a registry's.
fn unpack(outside: &Path) -> Result<std::path::PathBuf> {
    let mut package = cargo();
    package.args(["package", "--workspace", "--allow-dirty", "--no-verify"]);
    succeeds(package.args(UNPUBLISHED.iter().flat_map(|name| ["--exclude", name])))?;
    let mut patches = String::from("[patch.crates-io]\n");
    for entry in fs::read_dir(target_dir().join("package"))? {
        let path = entry?.path();
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(name) = file.strip_suffix(&format!("-{VERSION}.crate")) {
            succeeds(Command::new("tar").arg("-xmf").arg(&path).current_dir(outside))?;
            patches.push_str(&format!(
                "{name}.path = {:?}\n",
                outside.join(format!("{name}-{VERSION}"))
            ));
        }
    }
    fs::write(outside.join("patches.toml"), patches)?;
    Ok(outside.join("patches.toml"))
}

/// A debug build in a shared folder: the point is what the packages hold, not the optimiser.
fn outside_cargo(folder: &Path) -> Command {
    let mut command = cargo();
    command.current_dir(folder).env("CARGO_TARGET_DIR", target_dir().join("outside"));
    command.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0");
    command
}

fn install(outside: &Path, name: &str, from: impl Fn(&mut Command) -> &mut Command) -> Result<()> {
    let root = outside.join(name);
    succeeds(from(outside_cargo(outside).args(["install", "--debug", "--root"]).arg(&root)))?;
    let (tapline, empty) = (root.join("bin/tapline"), tempfile::tempdir()?);
    let advice = succeeds(isolated(&tapline, empty.path()).arg("init"))?.stdout;
    let suggested = advice
        .lines()
        .find_map(|line| line.trim().strip_prefix("tapline "))
        .context("init suggests no run")?;
    succeeds(isolated(&tapline, empty.path()).args(suggested.split(' ')))?.says(&["completed"])
}

/// The project's only content is the crate's own front page, whose example it runs as a doctest.
fn use_alone(outside: &Path, patches: &Path, name: &str, beside: &str) -> Result<()> {
    let project = outside.join(format!("uses-{name}"));
    let dependencies = format!("{name} = \"{VERSION}\"\n{beside}\n");
    let manifest = format!(
        "[package]\nname = \"stranger\"\nedition = \"2024\"\n[dependencies]\n{dependencies}"
    );
    let source = fs::read_to_string(outside.join(format!("{name}-{VERSION}/src/lib.rs")))?;
    let front_page: Vec<_> = source.lines().take_while(|line| line.starts_with("//!")).collect();
    fs::create_dir_all(project.join("src"))?;
    fs::write(project.join("Cargo.toml"), manifest)?;
    fs::write(project.join("src/lib.rs"), front_page.join("\n"))?;

    let in_project =
        |args: &[&str]| succeeds(outside_cargo(&project).arg("--config").arg(patches).args(args));
    ensure!(!in_project(&["test", "--doc"])?.stdout.contains(" 0 passed"), "{name} has no example");
    Ok(())
}
