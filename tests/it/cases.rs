//! Every case in `fixtures/cases/` that needs no JVM. `CASE=TEXT` keeps those whose names hold it.

use anyhow::Result;
use serde_json::json;
use tapline_device::Device;
use tapline_model::Plan;
use tapline_sim::{Event, Handset, Intent, SimDriver};
use tapline_tests::{Case, WrittenPhone};

use crate::bench::{Bench, workflow};

/// Time is simulated here, so this is only for steps that wait on purpose.
const PATIENCE_MS: u32 = 10_000;

#[tokio::test(start_paused = true)]
async fn every_case_has_its_verdict() {
    let wanted = std::env::var("CASE").unwrap_or_default();
    let mut outcomes = Vec::new();
    for case in Case::all().unwrap().iter().filter(|case| case.name.contains(&wanted)) {
        if let Some(phone) = case.written_phone().transpose() {
            outcomes.push((case.name.clone(), on_written_screens(case, phone).await));
        }
        let Some(link) = &case.sim else { continue };
        for driver in case.drivers() {
            let name = format!("{} (sim, {driver})", case.name);
            outcomes.push((name, on_sim(case, link, driver).await));
        }
    }
    assert!(!outcomes.is_empty(), "no case that needs no JVM is named like `{wanted}`");
    let failures: Vec<_> = outcomes
        .into_iter()
        .filter_map(|(name, outcome)| Some(format!("{name}: {:#}", outcome.err()?)))
        .collect();
    assert!(failures.is_empty(), "\n{}\n", failures.join("\n"));
}

async fn on_written_screens(case: &Case, phone: Result<WrittenPhone>) -> Result<()> {
    let phone = phone?;
    run(case, &Bench::new(), &phone).await?;
    case.check_actions(&phone)
}

async fn on_sim(case: &Case, link: &str, driver: &str) -> Result<()> {
    let bench = Bench::new();
    bench.phone.send(&Event::Start(Intent::View(link.to_owned(), None)))?;
    bench.quirk(|quirks| *quirks = case.quirks.clone());
    let driver = if driver == "stock" { SimDriver::Stock } else { SimDriver::Helper };
    run(case, &bench, &bench.phone.clone().imitating(driver)).await?;
    case.check_effects(&bench.phone.state())
}

async fn run(case: &Case, bench: &Bench, phone: &dyn Device) -> Result<()> {
    let plan = Plan::from(workflow(case.workflow(PATIENCE_MS)));
    let run = bench.runner().approving_as("--yes").run(plan, phone, case.params.clone()).await?;
    case.check_run(&json!(run))
}
