//! From stored runs.

use serde_json::{Value, json};
use tapline_model::{CallResult, GoalReport, Origin, Plan, Run, Skill, StepResult, Workflow};
use tapline_schema::{ConvertOptions, check_exportable, convert, trace_of_runs};

use crate::record::{aimed, failed, made};
use crate::{calls, file, valid, written};

/// A run of `plan`, with the calls of each visit.
fn run(plan: &Plan, variables: Value, visits: Vec<(&str, Vec<CallResult>)>) -> Run {
    let mut run = Run::new("r", "sample", "sim", Default::default());
    run.variables = serde_json::from_value(variables).unwrap();
    for (sequence, (id, calls)) in visits.into_iter().enumerate() {
        let success = calls.iter().all(|call| call.success);
        let mut result =
            StepResult::new(sequence, plan.workflow.step(id).unwrap(), success, "", run.created_at);
        result.calls = calls;
        run.step_results.push(result);
    }
    run
}

fn exported<'a>(runs: impl IntoIterator<Item = (&'a Run, &'a Plan)>) -> Workflow {
    convert(&trace_of_runs(runs), &ConvertOptions::default()).unwrap()
}

#[test]
fn a_run_keeps_its_parameters_checks_waits_and_interrupts() {
    let workflow = valid(&file(
        r#""parameters":[{"name":"amount"},{"name":"pin","secret":true}],
           "interrupts":[{"when":{"kind":"scene_contains_text","params":{"text":"Rate"}},
                          "steps":[{"id":"later","tool":"press_back"}]}],"#,
        r#"{"id":"in","kind":"skill","skill_id":"sample","args":{"code":"{pin}","sum":"{amount}"},
            "expected_state":{"window_title":"Bills"}},
           {"id":"tip","tool":"tap","args":{"text":"Skip"},"optional":true},
           {"id":"pay","tool":"tap","args":{"text":"Pay","index":"1"},"irreversible":true,
            "policy":{"workflow_class":"payment"},"when":{"kind":"step_result_success","params":{"step_id":"in"}},
            "require":{"kind":"all","params":{"conditions":[
                {"kind":"step_result_success","params":{"step_id":"in"}},
                {"kind":"scene_contains_text","params":{"text":"Total {amount}"}}]}}},
           {"id":"paid","kind":"wait","condition":{"kind":"scene_contains_text","params":{"text":"Receipt"}}},
           {"id":"read","tool":"read_text","args":{"view_id":"no"},"save_as":"receipt"},
           {"id":"note","tool":"type_text","args":{"text":"{receipt}"}}"#,
    ));
    let skill = valid(&file(
        r#""parameters":[{"name":"code"},{"name":"sum"}],"#,
        r#"{"id":"type","tool":"type_text","args":{"text":"{code}"},
            "expected_state":{"screen_text_contains":["Due: {sum}"]}}"#,
    ));
    let plan = Plan::from(workflow).with_skill(Skill::flow_template(skill).unwrap());
    let mut typed = made("type_text", &[("text", "{pin}")]);
    typed.step_id = "type".into();
    let visits = vec![
        ("in", vec![typed]),
        ("tip", vec![failed(made("tap", &[("text", "Skip")]), false)]),
        ("pay", vec![made("tap", &[("text", "Pay"), ("index", "1")])]),
        ("paid", vec![]),
        ("read", vec![made("read_text", &[("view_id", "no")])]),
        ("note", vec![made("type_text", &[("text", "R-7")])]),
    ];
    let run = run(&plan, json!({"amount": "1", "receipt": "R-7"}), visits);
    insta::assert_snapshot!(written(&exported([(&run, &plan)])), @r#"
    {
      "version": 1,
      "id": "sample",
      "title": "Sample",
      "parameters": [
        { "name": "pin", "required": true, "secret": true },
        { "name": "amount", "default": "1" }
      ],
      "interrupts": [
        {
          "when": { "kind": "scene_contains_text", "params": { "text": "Rate" } },
          "steps": [{ "id": "later", "tool": "press_back" }]
        }
      ],
      "steps": [
        {
          "id": "step-1",
          "tool": "type_text",
          "args": { "text": "{pin}" },
          "expected_state": {
            "window_title": "Bills",
            "screen_text_contains": ["Due: {amount}"],
            "element_present": [{ "text": "Pay", "index": "1" }]
          },
          "policy": { "requires_approval": true }
        },
        {
          "id": "step-2",
          "tool": "tap",
          "args": { "text": "Pay", "index": "1" },
          "irreversible": true,
          "require": { "kind": "scene_contains_text", "params": { "text": "Total {amount}" } },
          "policy": { "requires_approval": true, "workflow_class": "payment" }
        },
        {
          "id": "step-3",
          "kind": "wait",
          "condition": { "kind": "scene_contains_text", "params": { "text": "Receipt" } }
        },
        { "id": "step-4", "tool": "read_text", "args": { "view_id": "no" }, "save_as": "receipt" },
        {
          "id": "step-5",
          "tool": "type_text",
          "args": { "text": "{receipt}" },
          "policy": { "requires_approval": true }
        }
      ]
    }
    "#);
}

#[test]
fn a_loop_is_unrolled_with_each_items_value() {
    let plan = Plan::from(valid(&file(
        r#""parameters":[{"name":"rows"}],"#,
        r#"{"id":"a","tool":"type_text","args":{"text":"{row}"},"for_each":{"in":"rows","as":"row"},
            "expected_state":{"screen_text_contains":["Got {row}"]}}"#,
    )));
    let visits = ["tea", "{rows}"].map(|row| ("a", vec![made("type_text", &[("text", row)])]));
    let mut run = run(&plan, json!({"rows": ["tea", "{rows}"]}), visits.into());
    run.step_results.iter_mut().for_each(|result| result.item = Some(result.sequence));

    let workflow = exported([(&run, &plan)]);
    assert_eq!(calls(&workflow), [r#"type_text text="tea""#, r#"type_text text="{literal_rows}""#]);
    let expected = workflow.steps.iter().map(|step| step.expected_state.as_ref().unwrap());
    let filled = expected.map(|it| it.filled(&workflow.defaults()).unwrap().screen_text_contains);
    assert_eq!(filled.collect::<Vec<_>>(), [["Got tea"], ["Got {rows}"]]);
}

#[test]
fn a_goal_gives_its_title_and_parameters() {
    let plan = Plan::from(valid(&file("", r#"{"id":"do","kind":"goal","goal":"Call Ada"}"#)));
    let tap = aimed(made("tap", &[("node_id", "0.4")]), &[("text", "Ada"), ("match", "exact")]);
    let mut run = run(&plan, json!({}), vec![("do", vec![made("observe_screen", &[]), tap])]);
    let mut report = GoalReport::default();
    report.task = "Call Ada".into();
    run.step_results[0].goal = Some(report.into());

    let workflow = exported([(&run, &plan)]);
    assert_eq!((&*workflow.id, workflow.origin), ("call-ada", Origin::Model));
    assert_eq!(calls(&workflow), [r#"tap match="exact" text="{ada}""#]);
    assert!(workflow.steps[0].policy.requires_approval);
}

#[test]
fn several_runs_join_and_a_parameter_keeps_one_value() {
    let plan = Plan::from(valid(&file(
        r#""parameters":[{"name":"who"}],"#,
        r#"{"id":"a","tool":"type_text","args":{"text":"{who}"}}"#,
    )));
    let mut runs = ["Ada", "Bo", "Ada"].map(|who| {
        run(&plan, json!({"who": who}), vec![("a", vec![made("type_text", &[("text", who)])])])
    });
    runs[1].origin = Origin::Mcp;

    let workflow = exported(runs.iter().map(|run| (run, &plan)));
    assert_eq!(workflow.origin, Origin::Mcp);
    assert_eq!(
        calls(&workflow),
        ["{who}", "Bo", "{who}"].map(|it| format!("type_text text=\"{it}\""))
    );
    assert_eq!(json!(workflow.defaults()), json!({"who": "Ada"}));
}

#[test]
fn an_interrupt_keeps_its_jumps_its_own_variables_and_the_parameters_that_it_reads() {
    let plan = Plan::from(valid(&file(
        r#""parameters":[{"name":"no","default":"Later"}],
           "interrupts":[{"when":{"kind":"scene_contains_text","params":{"text":"Rate"}},"steps":[
               {"id":"read","tool":"read_text","args":{"view_id":"code"},"save_as":"code"},
               {"id":"type","tool":"type_text","args":{"text":"{code}"},"on_failure":"leave"},
               {"id":"leave","kind":"block","steps":[{"id":"no","tool":"tap","args":{"text":"{no}"}}]}]}],"#,
        r#"{"id":"a","tool":"press_home"}"#,
    )));
    let run = run(&plan, json!({}), vec![("a", vec![made("press_home", &[])])]);

    let workflow = exported([(&run, &plan)]);
    assert_eq!(workflow.interrupts, plan.workflow.interrupts);
    assert_eq!(json!(workflow.defaults()), json!({"no": "Later"}));
}

#[test]
fn a_check_that_could_no_longer_fail_is_not_exported() {
    let at_most =
        |left| json!({"kind": "compare", "params": {"left": left, "op": "<=", "right": 9}});
    let equals =
        json!({"kind": "world_variable_equals", "params": {"name": "shown", "value": "5"}});
    let shows = json!({"kind": "scene_contains_text", "params": {"text": "script"}});
    let skill = valid(&file(
        r#""parameters":[{"name":"sum"}],"#,
        &json!({"id": "pay", "tool": "press_home", "require": at_most("{sum}")}).to_string(),
    ));
    for (mut step, is_lost) in [
        (json!({"kind": "assert", "condition": at_most("{total}")}), true),
        (json!({"tool": "press_home", "require": at_most("{total}")}), true),
        (json!({"tool": "press_home", "require": equals}), true),
        (json!({"kind": "skill", "skill_id": "sample", "args": {"sum": "{amount}"}}), true),
        (json!({"kind": "assert", "condition": at_most("{amount}")}), false),
        (json!({"tool": "press_home", "require": at_most("{shown}")}), false),
        (json!({"tool": "press_home", "require": shows}), false),
    ] {
        step["id"] = "check".into();
        let before = r#"{"id":"add","kind":"script","code":"vars.amount * 2","save_as":"total"},
            {"id":"read","tool":"read_text","args":{"view_id":"sum"},"save_as":"shown"}"#;
        let workflow =
            valid(&file(r#""parameters":[{"name":"amount"}],"#, &format!("{before},{step}")));
        let plan = Plan::from(workflow).with_skill(Skill::flow_template(skill.clone()).unwrap());
        let run = run(&plan, json!({}), vec![("check", vec![])]);
        assert_eq!(check_exportable(&run, &plan).is_err(), is_lost, "{step}");
    }
}
