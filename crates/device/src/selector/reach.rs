//! How far along a list a selector's relations reach. One screen shows only a part of that.

use super::Selector;
use super::nested::{Nested, Scope};
use crate::Element;

/// What one screen shows of a selector's relations in a list.
#[derive(Debug)]
pub struct Reach<'a> {
    /// The list's elements that fit the selector, but for its relations.
    pub candidates: Vec<Element<'a>>,
    /// Whether each relation has an anchor on the screen, so that the candidates can be judged.
    pub has_anchors: bool,
    /// The relations that lead along the list from anchors in it.
    pub rays: Vec<Ray<'a>>,
}

/// A relation that leads one way along a list.
#[derive(Debug)]
pub struct Ray<'a> {
    /// The relation's key.
    pub key: &'static str,
    /// The element that it goes by.
    pub anchor: Element<'a>,
    /// Whether it leads towards the end of the list.
    pub is_forward: bool,
    /// Whether the screen shows where it ends, as at the anchor's own row or the next heading.
    pub ends: bool,
}

impl Selector {
    /// Its reach in `list`, unless it has no relation.
    #[doc(hidden)]
    pub fn reach<'a>(&self, list: Element<'a>, is_sideways: bool) -> Option<Reach<'a>> {
        let scene = list.scene();
        let mut unplaced = self.clone();
        let corners: Vec<_> = unplaced.nested.extract_if(.., |it| it.is_by_corner()).collect();
        if corners.is_empty() && Self::RELATION_KEYS.iter().all(|key| self.field(key).is_none()) {
            return None;
        }
        let fitting = unplaced.fitting(Scope::Screen(scene)).ok()?;
        let fitting: Vec<_> = fitting.into_iter().map(|(element, _)| element).collect();
        let candidates = fitting.iter().copied().filter(|it| list.holds(*it)).collect();
        let mut reach = Reach { candidates, has_anchors: true, rays: Vec::new() };

        for relation in self.relations(scene, &fitting) {
            reach.has_anchors &= relation.has_anchor();
            reach.rays.extend(relation.rays(&reach.candidates, is_sideways));
        }
        for Nested { key, selector, .. } in corners {
            let anchors = selector.find_every(scene).unwrap_or_default();
            reach.has_anchors &= !anchors.is_empty();
            for anchor in anchors.iter().map(|found| found.element) {
                let ray = |is_forward| Ray { key, anchor, is_forward, ends: false };
                reach.rays.extend([false, true].map(ray));
            }
        }
        reach.rays.retain(|ray| ray.anchor != list && list.holds(ray.anchor));
        Some(reach)
    }
}
