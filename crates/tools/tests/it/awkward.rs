//! Screens on which the obvious gesture would hit the wrong thing.

use tapline_device::{Action, App, Point, Scene};
use tapline_tools::ToolCall;
use tapline_tools::{Move, Tool, View};

/// The action of the tool's `number`th move on an unchanging screen.
fn action(nodes: &str, tool: &str, args: &[(&str, &str)], number: usize) -> Result<Action, String> {
    let dump = format!(
        r#"<hierarchy><node package="home" bounds="[0,0][1000,2000]">{nodes}</node></hierarchy>"#
    );
    let (scene, apps) =
        (Scene::from_dump(&dump).unwrap(), [App::new("home").home(), App::new("a.b")]);
    let mut tool = Tool::new(&ToolCall::new(tool, args.iter().copied())).unwrap();
    match (0..number).map(|_| tool.next(&View::new().scene(&scene).apps(&apps))).last().unwrap() {
        Ok(Move::Act { action, .. } | Move::Prepare { action, .. }) => Ok(action),
        other => Err(format!("{other:?}")),
    }
}

fn stroke(action: Result<Action, String>) -> (Point, Point) {
    let Ok(Action::Swipe { from, to, .. }) = action else { panic!("{action:?}") };
    (from, to)
}

#[test]
fn a_list_is_stroked_where_no_sheet_covers_it() {
    let nodes = r#"<node scrollable="true" bounds="[0,0][1000,2000]"/><node clickable="true" bounds="[0,1000][1000,2000]"/>"#;
    assert_eq!(
        stroke(action(nodes, "scroll", &[("direction", "forward")], 1)),
        (Point::new(500, 800), Point::new(500, 200))
    );
}

#[test]
fn a_named_sideways_list_scrolls_sideways() {
    let nodes = r#"<node class="a.HorizontalScrollView" resource-id="chips" scrollable="true" bounds="[0,0][1000,100]"/>"#;
    let chips = ("target_view_id", "chips");
    assert_eq!(
        stroke(action(nodes, "scroll", &[chips, ("direction", "forward")], 1)),
        (Point::new(800, 50), Point::new(200, 50))
    );
    assert_eq!(
        stroke(action(nodes, "read_list", &[chips, ("rewind", "false")], 1)),
        (Point::new(700, 50), Point::new(300, 50))
    );
}

#[test]
fn a_chip_at_the_edge_is_brought_in_along_its_strip() {
    let nodes = r#"<node class="a.HorizontalScrollView" scrollable="true" bounds="[0,0][1000,100]">
                     <node text="Paid" clickable="true" bounds="[400,0][600,100]"/>
                     <node text="Due" clickable="true" bounds="[995,0][1200,100]"/></node>"#;
    assert_eq!(
        stroke(action(nodes, "tap", &[("text", "Due")], 1)),
        (Point::new(500, 50), Point::new(250, 50))
    );
}

#[test]
fn no_stroke_is_so_short_that_it_would_press_a_row() {
    let nodes = r#"<node class="a.ListView" scrollable="true" bounds="[0,0][1000,80]">
                     <node text="Delete" clickable="true" bounds="[0,0][1000,75]"/>
                     <node text="Keep" clickable="true" bounds="[0,75][1000,150]"/></node>"#;
    assert!(action(nodes, "tap", &[("text", "Keep")], 1).unwrap_err().contains("out of view"));
}

#[test]
fn an_app_is_opened_by_its_icon_and_not_by_a_widget_of_that_name() {
    let nodes = r#"<node text="Weather" clickable="true" long-clickable="true" bounds="[0,0][1000,500]"/>
                   <node text="Weather" clickable="true" bounds="[0,500][200,600]"/>
                   <node text="Weather" clickable="true" long-clickable="true" bounds="[0,1000][200,1200]"/>"#;
    assert_eq!(
        action(nodes, "open_app", &[("target", "Weather")], 2),
        Ok(Action::Tap(Point::new(100, 1100)))
    );
}

#[test]
fn nothing_is_deleted_from_an_empty_box() {
    let nodes =
        r#"<node class="a.EditText" password="true" focused="true" bounds="[0,0][90,90]"/>"#;
    assert_eq!(
        action(nodes, "type_text", &[("text", "7")], 1),
        Ok(Action::ReplaceText { text: "7".into(), existing_chars: 0 })
    );
}
