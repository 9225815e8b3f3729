//! Warnings about the paths that a run can take.

use tapline_model::{ForEach, Step, Workflow};

use crate::{back, definition, listed, shows};

fn saves() -> Step {
    Step::tool("save", "read_text", [("view_id", "no")]).with(|it| it.save_as = Some("no".into()))
}

fn reads() -> Step {
    Step::tool("read", "type_text", [("text", "{no}")])
}

#[test]
fn an_unreachable_stretch_warns_once() {
    let steps = [back("a"), Step::complete("end", ""), back("b"), back("c")];
    assert_eq!(
        listed(&definition(steps).problems()),
        ["? steps[2].id: no path leads to this step"]
    );
}

#[test]
fn a_jump_to_no_step_makes_nothing_unreachable() {
    let steps = [back("a").with(|it| it.next_step_id = Some("void".into())), back("b")];
    assert_eq!(definition(steps).problems().len(), 1);
}

#[test]
fn a_variable_must_be_set_on_every_path_to_its_reader() {
    assert_eq!(definition([saves(), reads()]).problems(), []);
    for steps in [
        vec![reads(), saves()],
        vec![saves().with(|it| it.optional = true), reads()],
        vec![saves().with(|it| it.when = Some(shows("No.").into())), reads()],
        vec![saves().with(|it| it.on_failure = Some("read".into())), reads()],
        vec![Step::branch("pick", shows("No."), "save", "read"), saves(), reads()],
    ] {
        let found: Vec<_> = definition(steps).problems().iter().map(ToString::to_string).collect();
        assert_eq!(found, ["step `read`: `no` may be read before it is set"]);
    }
}

#[test]
fn a_loops_item_exists_only_in_its_step() {
    let types = |id| Step::tool(id, "type_text", [("text", "{row} {row}")]);
    let looping = types("each").with(|it| it.for_each = Some(ForEach::new("no", "row")));
    assert_eq!(
        listed(&definition([saves(), looping, types("after")]).problems()),
        ["steps[2].args.text: `row` is neither a parameter nor saved by a step"]
    );
}

#[test]
fn the_steps_ahead_include_those_behind_a_backward_jump() {
    let steps = [back("a"), back("b"), Step::branch("c", shows("More"), "b", "d"), back("d")];
    let workflow = Workflow::new(definition(steps)).unwrap();
    let ahead: Vec<_> = workflow.steps_from("c").iter().map(|step| step.id.as_str()).collect();
    assert_eq!(ahead, ["b", "c", "d"]);
}
