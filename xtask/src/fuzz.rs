//! `cargo xtask fuzz`: coverage-guided fuzzing of the parsers, on stable Rust.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::binary::{cargo, target_dir, workspace};

/// What libFuzzer needs of the code under test; overflow checks turn wrong sums into finds.
const INSTRUMENTATION: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares -Coverflow-checks -Copt-level=2";

/// The arguments of `cargo xtask fuzz`.
#[derive(clap::Args)]
pub struct Fuzz {
    /// The targets, named as the folders in xtask/fuzz/inputs [default: all]
    targets: Vec<String>,
    /// How long to fuzz each
    #[arg(long, default_value_t = 600)]
    seconds: u32,
}

impl Fuzz {
    /// Fuzzes each target in turn, and fails at the first find.
    pub fn run(self) -> Result<()> {
        let (folder, inputs) = (target_dir().join("fuzz"), workspace().join("xtask/fuzz/inputs"));
        let fuzzer = build(&folder)?;
        let mut targets = self.targets;
        if targets.is_empty() {
            let names =
                fs::read_dir(&inputs)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into()));
            targets = names.collect::<Result<_>>()?;
        }
        for target in targets {
            let (kept, corpus) = (inputs.join(&target), folder.join("corpus").join(&target));
            ensure!(kept.is_dir(), "there is no target `{target}`");
            fs::create_dir_all(&corpus)?;
            let status = Command::new(&fuzzer)
                .env("TAPLINE_FUZZ", &target)
                .args(["-timeout=25", "-rss_limit_mb=512", "-verbosity=0", "-print_final_stats=1"])
                .arg(format!("-max_total_time={}", self.seconds))
                .arg(format!("-artifact_prefix={}/", kept.display()))
                .args([corpus, kept.clone()])
                .status()?;
            ensure!(
                status.success(),
                "{target} fails on an input that is now in {}",
                kept.display()
            );
            println!("{target}: nothing found in {} s", self.seconds);
        }
        Ok(())
    }
}

fn build(folder: &Path) -> Result<PathBuf> {
    // Naming a target keeps the flags away from build scripts and macros.
    let host = Command::new("rustc").args(["--print", "host-tuple"]).output()?.stdout;
    let host = String::from_utf8(host)?.trim().to_owned();
    let mut build = cargo();
    build.args([
        "build",
        "--package",
        "tapline-fuzz",
        "--features",
        "libfuzzer",
        "--target",
        &host,
    ]);
    build.arg("--target-dir").arg(folder).env("RUSTFLAGS", INSTRUMENTATION);
    ensure!(build.env("CARGO_INCREMENTAL", "0").status()?.success(), "the fuzzer does not build");
    Ok(folder.join(host).join("debug/tapline-fuzz"))
}
