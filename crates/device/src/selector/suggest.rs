//! Writing a selector for an element.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::matching::names;
use super::relations::distance;
use super::{Role, Selector};
use crate::{Element, Scene, text};

/// Relations and counts are tried on screens up to this size; each try reads the whole screen.
const MAX_SEARCHED_NODES: usize = 2_000;
/// Searches times nodes, for one suggester. It covers every element of a screen of 500 nodes.
const SEARCH_BUDGET: usize = 250_000;
const ANCHORS_TRIED: usize = 3;
const MAX_INDEX: usize = 30;
const MAX_ANCHOR_CHARS: usize = 60;

type Fields = Vec<(&'static str, String)>;

/// Suggests, for any element of one scene, an exact selector that resolves to it alone.
///
/// It prefers what outlasts a redesign and a new day: a label or an id, then a neighbouring label,
/// then a value such as a price, then a count, and a node id only when nothing else serves. On
/// a screen with many hundreds of look-alikes, those asked about last get node ids too, so that
/// listing it stays quick.
pub struct Suggester<'a> {
    scene: &'a Scene,
    /// How many elements answer to each key and value, so that most need no search.
    counts: HashMap<(&'static str, String), usize>,
    is_quotable: Box<dyn Fn(&str) -> bool + Send + Sync + 'a>,
    /// The labels that other elements can be placed by.
    anchors: OnceLock<Vec<Element<'a>>>,
    nodes_searched: AtomicUsize,
}

impl<'a> Suggester<'a> {
    /// Indexes `scene`.
    pub fn new(scene: &'a Scene) -> Self {
        let mut counts = HashMap::new();
        for element in scene.elements() {
            let mut texts: Vec<_> = names(element).map(text::fold).collect();
            texts.sort();
            texts.dedup();
            let others = [
                ("content_description", text::fold(&element.content_description)),
                ("view_id", text::fold(element.short_view_id())),
            ];
            for name in texts.into_iter().map(|text| ("text", text)).chain(others) {
                *counts.entry(name).or_default() += 1;
            }
        }
        let (anchors, nodes_searched) = Default::default();
        Self { scene, counts, is_quotable: Box::new(|_| true), anchors, nodes_searched }
    }

    /// Keeps labels that fail this test, such as sensitive ones, out of the suggestions. So it
    /// does with view ids, other than plain resource names such as `password_field`.
    #[must_use]
    pub fn quoting_only(self, is_quotable: impl Fn(&str) -> bool + Send + Sync + 'a) -> Self {
        Self { is_quotable: Box::new(is_quotable), anchors: OnceLock::new(), ..self }
    }

    /// What to name in order to touch `element`: for a row with no label of its own, the first
    /// label inside it, which outlasts its place.
    pub fn part_to_touch(&self, element: Element<'a>) -> Element<'a> {
        let is_row = !element.is_editable() && !element.scrollable && !element.is_switch();
        let names_it = |part: &Element<'_>| {
            part.control() == element.control()
                && part.is_labelled()
                && (self.is_quotable)(part.label())
        };
        if !is_row {
            return element;
        }
        let has_own_name = |part: &Element<'a>| {
            self.names_of(*part)
                .iter()
                .any(|name| !is_changing(name, *part) && self.is_unique(name))
        };
        let labels = || element.subtree().filter(names_it);
        let first = labels().next().filter(|label| !is_value(label.label(), *label));
        // A label that is only repeated, such as "Delete", still says best what is meant.
        (first.filter(has_own_name))
            .or_else(|| Some(element).filter(has_own_name))
            .or(first)
            .or_else(|| labels().find(has_own_name))
            .or_else(|| labels().next())
            .unwrap_or(element)
    }

    /// A selector that resolves to `element`.
    pub fn selector_for(&self, element: Element<'a>) -> Selector {
        let (values, steady): (Vec<_>, Vec<_>) =
            self.names_of(element).into_iter().partition(|name| is_changing(name, element));
        let unique = |names: &[Fields]| names.iter().find(|name| self.is_unique(name)).cloned();
        let placed = || {
            let found = self.search(element, &steady, Role::Any);
            found.filter(|fields| fields.iter().all(|(key, _)| *key != "index"))
        };
        let fields = unique(&steady)
            .or_else(|| if values.is_empty() { None } else { placed() })
            .or_else(|| unique(&values))
            .or_else(|| {
                let by_class = vec![vec![("class_name", element.short_class_name().to_owned())]];
                self.search(
                    element,
                    &[steady.clone(), values.clone(), by_class].concat(),
                    Role::Any,
                )
            });
        let fields = fields.unwrap_or_else(|| vec![("node_id", element.node_id())]);
        Selector::from_fields("", fields).unwrap_or_default()
    }

    /// Like [`selector_for`](Self::selector_for), but never by the element's own label: for
    /// reading a label that differs from run to run.
    pub fn selector_for_any_label(&self, element: Element<'a>) -> Selector {
        let names = [("view_id", self.id_of(element)), ("class_name", element.short_class_name())];
        let names = names.map(|(key, value)| vec![(key, value.to_owned())]);
        let fields = self.search(element, &names, Role::Text);
        let fields = fields.unwrap_or_else(|| vec![("node_id", element.node_id())]);
        Selector::from_fields("", fields).unwrap_or_default()
    }

    fn names_of(&self, element: Element<'a>) -> Vec<Fields> {
        let exact = |key, value: &str| vec![(key, value.to_owned()), ("match", "exact".to_owned())];
        let by_id = vec![("view_id", self.id_of(element).to_owned())];
        let by_description = exact("content_description", &element.content_description);
        let names = if element.is_editable() {
            // What a field holds is no name for it.
            [by_id, exact("text", element.hint.as_deref().unwrap_or_default()), by_description]
        } else {
            [exact("text", &element.text), by_description, by_id]
        };
        let is_usable = |(key, value): &(&str, String)| {
            !text::fold(value).is_empty()
                && if *key == "view_id" { stays_literal(value) } else { self.can_quote(value) }
        };
        names.into_iter().filter(|name| name.first().is_some_and(is_usable)).collect()
    }

    /// Its view id, or nothing. Web pages and Compose make ids of what the screen shows.
    fn id_of(&self, element: Element<'a>) -> &'a str {
        let id = element.node().short_view_id();
        let is_resource_name = id.starts_with(|c: char| c.is_ascii_alphabetic())
            && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if is_resource_name || (self.is_quotable)(id) { id } else { "" }
    }

    /// Icon fonts put private-use characters in labels, which nobody can read or type.
    fn can_quote(&self, label: &str) -> bool {
        let is_glyph = |c| matches!(c, '\u{E000}'..='\u{F8FF}' | '\u{F0000}'..);
        !label.contains(is_glyph) && stays_literal(label) && (self.is_quotable)(label)
    }

    fn is_unique(&self, name: &Fields) -> bool {
        name.first()
            .is_some_and(|(key, value)| self.counts.get(&(key, text::fold(value))) == Some(&1))
    }

    fn search(&self, element: Element<'a>, names: &[Fields], role: Role) -> Option<Fields> {
        let nodes = self.scene.elements().len();
        if nodes > MAX_SEARCHED_NODES
            || self.nodes_searched.fetch_add(nodes, Ordering::Relaxed) >= SEARCH_BUDGET
        {
            return None;
        }
        let is_usable = |(_, value): &(&str, String)| !value.is_empty() && stays_literal(value);
        let names = || names.iter().filter(|name| name.iter().all(is_usable));
        let with = |name: &Fields, field| name.iter().cloned().chain([field]).collect::<Fields>();
        let resolves = |fields: &Fields| {
            let selector = Selector::from_fields("", fields.iter().cloned());
            selector.is_ok_and(|selector| {
                selector.resolve_as(self.scene, role).is_ok_and(|found| found.element == element)
            })
        };
        let by_anchor = || {
            let anchors = self.anchors_of(element);
            names()
                .flat_map(|name| anchors.iter().map(|anchor| with(name, anchor.clone())))
                .find(resolves)
        };
        let by_index = || {
            names().find_map(|name| {
                let selector = Selector::from_fields("", name.iter().cloned()).ok()?;
                let index = selector.index_of(element).filter(|index| *index < MAX_INDEX)?;
                Some(with(name, ("index", index.to_string()))).filter(resolves)
            })
        };
        names().find(|name| resolves(name)).cloned().or_else(by_anchor).or_else(by_index)
    }

    /// The nearest unique labels, each with how `element` stands to it. Its own line comes first.
    fn anchors_of(&self, element: Element<'a>) -> Fields {
        let is_anchor = |other: &Element<'a>| {
            let label = other.label();
            !other.is_editable()
                && label.chars().any(char::is_alphabetic)
                && !is_value(label, *other)
                && label.chars().count() <= MAX_ANCHOR_CHARS
                && self.is_unique(&vec![("text", label.to_owned())])
                && self.can_quote(label)
        };
        let all = self.anchors.get_or_init(|| self.scene.elements().filter(is_anchor).collect());
        let mut anchors: Vec<_> = (all.iter().filter(|anchor| **anchor != element))
            .filter_map(|anchor| {
                let stands = |key: &&str| distance(key, element.bounds, anchor.bounds).is_some();
                let relation = Selector::RELATION_KEYS.iter().copied().find(stands)?;
                let nearness = distance("near", element.bounds, anchor.bounds)?;
                // A caption usually comes before what it names.
                Some(((relation == "above", nearness), (relation, anchor.node().label())))
            })
            .collect();
        anchors.sort();
        let nearest = anchors.into_iter().take(ANCHORS_TRIED);
        nearest.map(|(_, (relation, label))| (relation, label.to_owned())).collect()
    }
}

fn is_changing(name: &Fields, element: Element<'_>) -> bool {
    name.first().is_some_and(|(key, label)| *key != "view_id" && is_value(label, element))
}

/// Whether `label` is or holds an amount, a share, a time or a count, which will be another
/// tomorrow. The lone digit on a key will not.
fn is_value(label: &str, element: Element<'_>) -> bool {
    let is_unit = |c| matches!(c, '%' | '°') || text::is_currency(c);
    let has_fraction = label.match_indices(['.', ',', ':', '/']).any(|(at, _)| {
        label[..at].ends_with(char::is_numeric) && label[at + 1..].starts_with(char::is_numeric)
    });
    let is_key = label.chars().count() == 1 && element.takes_touches();
    let is_count = !label.contains(char::is_alphabetic) && !is_key;
    label.contains(char::is_numeric) && (label.contains(is_unit) || has_fraction || is_count)
}

/// In a workflow, `{name}` would be taken for a placeholder, and there is no way to escape it.
fn stays_literal(value: &str) -> bool {
    let mut after_braces = value.split('{').skip(1);
    !after_braces
        .any(|rest| rest.starts_with(|c: char| c.is_ascii_lowercase()) && rest.contains('}'))
}
