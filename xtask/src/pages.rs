//! `cargo xtask pages`: the real binary's report and inspector, in a real browser.

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::{Value, json};
use tapline_sim::SimPhone;
use tempfile::TempDir;

use crate::binary::{Binary, isolated, sim_file, workspace};
use crate::browser::{self, Browser};
use crate::user::{Outcome, succeeds};

const MARKUP: &str = r#"</template></script><img id="injected" src=x onerror=alert(1)>"#;

/// The arguments of `cargo xtask pages`.
#[derive(Args)]
pub struct Pages {
    #[command(flatten)]
    browser: Browser,
}

impl Pages {
    /// Makes the pages, has `xtask/pages/check.py` use them, and tries the steps that it copied.
    pub fn run(self) -> Result<()> {
        let (chromium, python) = (self.browser.program()?, browser::python()?);
        let desk = Desk { binary: Binary::find()?, home: TempDir::with_prefix("tapline-pages-")? };
        desk.make_pages()?;

        let mut check = isolated(python, desk.home.path());
        check.arg(workspace().join("xtask/pages/check.py")).arg(chromium).arg(MARKUP);
        check.args(self.browser.screenshots.map(path::absolute).transpose()?);
        ensure!(check.status()?.success(), "a page failed in the browser");
        desk.try_copied_steps()
    }
}

struct Desk {
    binary: Binary,
    home: TempDir,
}

impl Desk {
    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// Runs a command line, which must exit with `code`, and gives its JSON.
    fn tapline(&self, code: i32, line: &str) -> Result<Value> {
        let mut command = self.binary.command(self.home.path());
        command.env("USER", "ci").env("TAPLINE_PARAM_PIN", "4821");
        let outcome = Outcome::from(command.args(line.split(' ')).arg("--json").output()?);
        outcome.exits(code).with_context(|| format!("`tapline {line}`"))?.json()
    }

    /// Gives the id of the run that `line` starts.
    fn start(&self, code: i32, line: &str) -> Result<String> {
        Ok(self.tapline(code, line)?["id"].as_str().context("a run has no id")?.to_owned())
    }

    fn phone(&self) -> Result<SimPhone> {
        Ok(SimPhone::open("sim", sim_file(self.home.path(), "sim"))?)
    }

    fn write_workflow(&self, id: &str, steps: Vec<Value>) -> Result<()> {
        let workflow = json!({ "version": 1, "id": id, "title": id, "steps": steps });
        Ok(fs::write(self.path(&format!("{id}.json")), workflow.to_string())?)
    }

    fn make_pages(&self) -> Result<()> {
        fs::create_dir(self.path("skills"))?;
        for file in ["pay-bill.json", "skills/sign-in.json"] {
            fs::copy(workspace().join("fixtures/workflows").join(file), self.path(file))?;
        }
        let (phone, pay) = (self.phone()?, "run pay-bill.json -d sim --screenshots all");
        phone.set_quirks(|quirks| quirks.total = Some("420.00".into()))?;
        let overcharged = self.start(1, &format!("{pay} --yes"))?;
        self.tapline(0, &format!("report {overcharged} --html failure.html"))?;

        phone.set_quirks(|quirks| (quirks.total, quirks.banner) = (None, Some(MARKUP.into())))?;
        let approved = self.start(3, &format!("{pay} -p payee=Electricity -p amount=87.50"))?;
        self.tapline(0, &format!("approve {approved}"))?;
        self.tapline(0, "resume")?;
        self.start(1, &format!("{pay} --yes -p amount=1.00"))?;
        self.tapline(0, "report --last 3 --html runs.html")?;
        self.tapline(0, "screen -d sim --html inspector.html")?;

        self.make_batch_report()?;
        fs::write(self.path("dump.xml"), long_list())?;
        self.tapline(0, "screen --from dump.xml --html long_list.html")?;

        let at_once = json!({ "kind": "elapsed_seconds", "params": { "seconds": 0 } });
        let wait =
            |number| json!({ "id": format!("s{number}"), "kind": "wait", "condition": at_once });
        self.write_workflow("long", (0..10_000).map(wait).collect())?;
        self.tapline(0, "run long.json -d sim:long")?;
        self.tapline(0, "report --last 1 --html long.html").map(drop)
    }

    fn make_batch_report(&self) -> Result<()> {
        for file in ["pay.json", "sign-in.json"] {
            fs::copy(workspace().join("fixtures/batch").join(file), self.path(file))?;
        }
        let note = format!("{}needle", "hay ".repeat(50));
        let rows = format!(
            "Invoice,Payee,Amount,Note\nA-1,Vendor 7,1.00,\nA-2,Vendor 17,7.00,\n\
             A-3,Café Müller,9.99,\nA-4,Vendor 3,2.00,{note}\n"
        );
        fs::write(self.path("rows.csv"), rows)?;
        let batch = "batch pay.json --rows rows.csv --key Invoice --setup sign-in.json";
        let mut command = self.binary.command(self.home.path());
        command.args(batch.split(' ')).args(["-d", "sim:batch", "-p", "pin=1234", "--yes"]);
        succeeds(&mut command)?;
        self.tapline(0, "report --last 4 --html batch.html").map(drop)
    }

    fn try_copied_steps(&self) -> Result<()> {
        let mut steps: Vec<Value> = read_json(&self.path("steps.json"))?;
        ensure!(steps.len() > 3, "the inspector offered only {steps:?}");
        for (number, step) in steps.iter_mut().enumerate() {
            step["id"] = format!("step-{number}").into();
        }
        self.write_workflow("offered", steps)?;
        self.tapline(0, "validate offered.json")?;

        let payments = || Ok::<_, anyhow::Error>(self.phone()?.state().ledger.len());
        let before = payments()?;
        self.write_workflow("copied", vec![read_json(&self.path("tap.json"))?])?;
        self.tapline(0, "run copied.json -d sim")?;
        ensure!(payments()? == before + 1, "the copied step did not tap \"Pay now\"");
        println!("ok every offered step validates, and the copied one taps its element");
        Ok(())
    }
}

/// A list with labels in another script, most of which is scrolled out of view.
fn long_list() -> String {
    let row = |number: usize| {
        let (label, top) = (["设置", "Оплатить", "Zurück"][number % 3], number * 200);
        let bounds = format!("[0,{top}][1080,{}]", top + 200);
        format!(
            r#"<node class="a.Button" text="{label} {number}" clickable="true" bounds="{bounds}"/>"#
        )
    };
    let rows: String = (0..240).map(row).collect();
    format!(
        r#"<hierarchy><node class="a.List" scrollable="true" bounds="[0,0][1080,2400]">{rows}</node></hierarchy>"#
    )
}

fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    Ok(serde_json::from_slice(&fs::read(path)?)?)
}
