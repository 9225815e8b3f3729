//! What must hold on any screen.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use tapline_device::{Node, Reach, Rect, Scene, Suggester};

/// Few labels, ids and coordinates, so that they repeat and overlap.
fn scenes() -> impl Strategy<Value = Scene> {
    let label = || select(&["", "", "OK", "ok ", "OK all", "Ü", "\u{200B}"][..]);
    let edge = || select(&[i32::MIN, -50, 0, 0, 200, 210, 500, 1000, 1000, i32::MAX][..]);
    let names = (label(), label(), label(), select(&["", "a", "A", "p:id/a", "q:id/b", " c"][..]));
    let class = select(&["", "a.Text", "a.EditText", "a.Button"][..]);
    let parts = (0..4_usize, names, class, [edge(), edge(), edge(), edge()], any::<[bool; 3]>());
    let node =
        parts.prop_map(|(depth, (text, description, hint, id), class, [a, b, c, d], flags)| {
            let mut node = Node::new(class, Rect::new(a.min(c), b.min(d), a.max(c), b.max(d)));
            (node.text, node.content_description) = (text.into(), description.into());
            (node.hint, node.view_id) = (Some(hint.into()), id.into());
            [node.clickable, node.scrollable, node.checkable] = flags;
            (depth + 1, node)
        });
    let window = (0, Node::new("Window", Rect::new(0, 0, 1000, 1000)));
    prop::collection::vec(node, 1..10)
        .prop_map(move |nodes| Scene::new([window.clone()].into_iter().chain(nodes)))
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_suggestion_resolves_to_its_own_element(scene in scenes()) {
        let suggester = Suggester::new(&scene);
        for element in scene.elements() {
            for selector in [suggester.selector_for(element), suggester.selector_for_any_label(element)] {
                let found = selector.resolve(&scene).map(|found| found.element);
                prop_assert_eq!(found, Ok(element), "{}", selector);
            }
        }
    }

    #[test]
    fn a_free_part_is_on_the_element_and_under_no_later_control(scene in scenes()) {
        for element in scene.elements() {
            let Reach::Free(part) = element.reach() else { continue };
            prop_assert!(element.bounds.encloses(part) && scene.display().contains(part.center()));
            let mut later = scene.elements().skip(element.position() + element.subtree().len());
            prop_assert!(!later.any(|other| other.takes_touches() && other.bounds.overlaps(part)));
        }
    }

    #[test]
    fn scraps_of_a_dump_are_an_error_or_a_screen_with_a_window(
        scraps in r#"(<node|</node>|<window|</hierarchy>|/?>| text=|"|'|&#?x?[0-9]*;?|é|<!|<\?){0,12}"#,
    ) {
        if let Ok(scene) = Scene::from_dump(&format!("<hierarchy>{scraps}")) {
            prop_assert!(scene.element("0").is_some());
        }
    }
}
