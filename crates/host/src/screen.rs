//! A screen as a list of elements, each with a selector that finds it.

use serde::Serialize;
use serde_json::{Map, Value};
use tapline_device::{Element, Scene, Suggester};

/// The elements of a screen, as `tapline screen --json` prints them.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Listing {
    /// The app in front.
    pub package: String,
    /// Its activity, if the phone tells it.
    pub activity: Option<String>,
    /// Its window's title, if it has one.
    pub window_title: Option<String>,
    /// Whether the keyboard is up.
    pub keyboard_visible: bool,
    /// Every element, in document order.
    pub nodes: Vec<ListedElement>,
}

/// One element of a [`Listing`]. The fields are those of [`Node`](tapline_device::Node).
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "most fields are documented on `Node`")]
pub struct ListedElement {
    pub node_id: String,
    pub text: String,
    pub content_description: String,
    pub view_id: String,
    /// As a selector takes them: `left,top,right,bottom`.
    pub bounds: String,
    pub class_name: String,
    pub hint: Option<String>,
    pub enabled: bool,
    pub clickable: bool,
    pub editable: bool,
    pub scrollable: bool,
    pub checkable: bool,
    pub checked: bool,
    pub focused: bool,
    pub selected: bool,
    pub password: bool,
    /// The fields of a selector that resolves to it alone. Mere layout containers have none.
    pub selector: Option<Map<String, Value>>,
}

impl Listing {
    /// Lists `scene` as it is, with nothing redacted.
    pub fn new(scene: &Scene) -> Self {
        let suggester = Suggester::new(scene);
        Self {
            package: scene.package().to_owned(),
            activity: scene.foreground().activity.clone(),
            window_title: scene.foreground().window_title.clone(),
            keyboard_visible: scene.keyboard().is_shown(),
            nodes: scene
                .elements()
                .map(|element| ListedElement::new(element, &suggester))
                .collect(),
        }
    }
}

impl ListedElement {
    fn new<'a>(element: Element<'a>, suggester: &Suggester<'a>) -> Self {
        let selector = element.is_notable().then(|| suggester.selector_for(element));
        Self {
            node_id: element.node_id(),
            text: element.text.clone(),
            content_description: element.content_description.clone(),
            view_id: element.view_id.clone(),
            bounds: element.bounds.to_string(),
            class_name: element.class_name.clone(),
            hint: element.hint.clone(),
            enabled: element.enabled,
            clickable: element.clickable,
            editable: element.is_editable(),
            scrollable: element.scrollable,
            checkable: element.checkable,
            checked: element.checked,
            focused: element.focused,
            selected: element.selected,
            password: element.password,
            selector: selector
                .map(|it| it.fields().map(|(key, value)| (key.to_owned(), value.into())).collect()),
        }
    }
}
