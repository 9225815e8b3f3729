use tapline_device::{Keyboard, Reach, Rect, Scene};

use crate::{by_id, screen};

const TARGET: &str = r#"<node resource-id="target" clickable="true" bounds="0,1000,1000,1200"/>"#;
const WHOLE: Reach<'_> = Reach::Free(Rect::new(0, 1000, 1000, 1200));

fn reach(scene: &Scene) -> Reach<'_> {
    by_id(scene, "target").reach()
}

fn is_covered(scene: &Scene) -> bool {
    reach(scene) == Reach::Covered(by_id(scene, "over"))
}

fn over(attributes: &str) -> String {
    format!(r#"<node resource-id="over" {attributes} bounds="0,900,1080,1300"/>"#)
}

#[test]
fn only_what_takes_touches_and_is_drawn_later_covers() {
    for (attributes, covers) in [
        (r#"clickable="true""#, true),
        (r#"clickable="true" enabled="false""#, true),
        (r#"long-clickable="true""#, true),
        (r#"class="a.EditText""#, true),
        (r#"text="A banner""#, false),
        (r#"class="a.ImageView" clickable="true""#, false),
        (r#"class="a.ImageView" clickable="true" content-desc="Advert""#, true),
    ] {
        let over = over(attributes);
        assert_eq!(is_covered(&screen(&format!("{TARGET}{over}"))), covers, "{attributes}");
        assert_eq!(reach(&screen(&format!("{over}{TARGET}"))), WHOLE, "{attributes}");
    }
}

#[test]
fn drawing_order_counts_where_the_branches_part() {
    let layers = |first, second| {
        let over = over(r#"clickable="true" drawing-order="9""#);
        screen(&format!(
            r#"<node drawing-order="{first}">{over}</node><node drawing-order="{second}">{TARGET}</node>"#
        ))
    };
    assert!(is_covered(&layers(2, 1)));
    assert_eq!(reach(&layers(1, 2)), WHOLE);
}

#[test]
fn the_largest_free_part_is_offered_but_never_a_sliver() {
    let under = |bounds| {
        screen(&format!(r#"{TARGET}<node resource-id="over" clickable="true" bounds="{bounds}"/>"#))
    };
    assert_eq!(reach(&under("200,900,600,1300")), Reach::Free(Rect::new(600, 1000, 1000, 1200)));
    assert!(is_covered(&under("0,1005,1080,1300")));
}

#[test]
fn a_card_is_touched_beside_its_own_buttons() {
    let card = |button| {
        screen(&format!(
            r#"<node resource-id="target" clickable="true" bounds="0,1000,1000,1200">
                 <node clickable="true" bounds="{button}"/>
               </node>"#
        ))
    };
    assert_eq!(reach(&card("300,1000,1000,1200")), Reach::Free(Rect::new(0, 1000, 300, 1200)));
    assert_eq!(reach(&card("0,1000,1000,1200")), WHOLE);
}

#[test]
fn a_list_and_the_display_clip_what_is_in_them() {
    let in_list = |bottom| {
        screen(&format!(r#"<node scrollable="true" bounds="0,0,1080,{bottom}">{TARGET}</node>"#))
    };
    assert_eq!(reach(&in_list(1100)), Reach::Free(Rect::new(0, 1000, 1000, 1100)));
    assert_eq!(reach(&in_list(1005)), Reach::OutOfView);
    assert_eq!(reach(&screen(TARGET).with_display(1080, 900)), Reach::OutOfView);
    for bounds in ["0,0,0,0", "500,500,100,600", "nonsense"] {
        let scene = screen(&format!(r#"<node resource-id="target" bounds="{bounds}"/>"#));
        assert_eq!(reach(&scene), Reach::NoArea);
    }
}

#[test]
fn the_keyboard_covers_although_no_dump_shows_it() {
    let with = |area| screen(TARGET).with_keyboard(Keyboard::Shown(area));
    assert_eq!(reach(&with(None)), Reach::UnderKeyboard);
    assert_eq!(reach(&with(Some(Rect::new(0, 900, 1080, 2400)))), Reach::UnderKeyboard);
    assert_eq!(reach(&with(Some(Rect::new(0, 1500, 1080, 2400)))), WHOLE);
}

#[test]
fn a_dialog_window_covers_the_app_whichever_is_active() {
    let dialog = over(r#"clickable="true""#);
    let app = format!(
        r#"<node package="org.example" clickable="true" bounds="0,0,1080,2400">{TARGET}</node>"#
    );
    let unmarked = Scene::from_dump(&format!("<hierarchy>{app}{dialog}</hierarchy>")).unwrap();
    assert!(is_covered(&unmarked));

    let marked = Scene::from_dump(&format!(
        r#"<displays><window active="false">{app}</window><window active="true">{dialog}</window></displays>"#
    ))
    .unwrap();
    assert!(matches!(by_id(&marked, "over").reach(), Reach::Free(_)));
    assert!(is_covered(&marked));
}
