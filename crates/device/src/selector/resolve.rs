//! Choosing the one element that a selector means, or refusing to guess.

use std::collections::HashSet;

use super::matching::Fit;
use super::nested::Scope;
use super::{MatchMode, Selector, maestro};
use crate::{Element, Scene};

const AMBIGUOUS_SHOWN: usize = 6;

/// What the element is wanted for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Touching: matches that lead to the same control are one target.
    #[default]
    Any,
    /// Reading: different texts in one control stay apart.
    Text,
    /// Typing: a match stands for the text field that it is, is in, or alone holds.
    Field,
    /// Scrolling: a match stands for the list that it is or is in.
    List,
    /// Sliding: a match stands for the slider that it is, or that alone shares its row.
    Slider,
}

impl Role {
    fn element_for(self, matched: Element<'_>) -> Option<Element<'_>> {
        match self {
            Self::Any | Self::Text => Some(matched),
            Self::List => matched.lineage().find(|outer| outer.scrollable),
            Self::Field => matched.lineage().find(|outer| outer.is_editable()).or_else(|| {
                let mut fields = matched.subtree().filter(|inner| inner.is_editable());
                fields.next().filter(|_| fields.next().is_none())
            }),
            Self::Slider if matched.is_slider() => Some(matched),
            Self::Slider => {
                let mut rows = matched.lineage().take(3).take_while(|row| !row.is_page());
                let row = rows.find(|row| row.subtree().any(|it| it.is_slider()))?;
                let mut sliders = row.subtree().filter(|inner| inner.is_slider());
                sliders.next().filter(|_| sliders.next().is_none())
            }
        }
    }
}

/// An element that fits a selector.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Found<'a> {
    /// The element.
    pub element: Element<'a>,
    /// Whether its label only holds the text that was sought.
    pub partial: bool,
    /// How many fitted equally well. It is more than 1 only if `pick` took the first of them.
    pub out_of: usize,
}

/// Why a selector does not name one element.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ResolveError {
    /// Nothing fits the selector that this shows.
    #[error("no element has {0}")]
    NotFound(String),
    /// Several elements fit equally well.
    #[error(
        "{count} elements have {selector}: {}. Choose one with `index`, or with `below`, `above`, \
         `left_of`, `right_of`, `near` or `within` another element's text",
        candidates.join("; ")
    )]
    #[non_exhaustive]
    Ambiguous {
        /// The selector.
        selector: String,
        /// How many fit.
        count: usize,
        /// The first few, each with its `index`.
        candidates: Vec<String>,
    },
    /// The element that this shows fits, but cannot be typed into.
    #[error(
        "{0} is not a text field. If it is a field's caption, name the field with `below` or `right_of`"
    )]
    NotAField(String),
    /// The element that this shows fits, but does not scroll.
    #[error("{0} is not in a list that scrolls")]
    NotAList(String),
    /// `checked` was asked of a label whose row does not have exactly one switch.
    #[error("the row of {0} has {1} switches, so `checked` cannot be read")]
    NoSingleSwitch(String, usize),
    /// The element that this shows fits, but is no slider, and has none to itself in its row.
    #[error(
        "{0} is not a slider. If it is a slider's caption, name the slider with `below` or `right_of`"
    )]
    NotASlider(String),
    /// Matching this regular expression was given up, so it is unknown what fits.
    #[error("the regular expression \"{0}\" backtracks too much")]
    PatternTooSlow(String),
}

/// Matches compare field by field, and the least is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    fit: Fit,
    hidden: bool,
    distance: i64,
    disabled: bool,
    /// 0 for a control, 1 for a label inside one, 2 for a plain label.
    plainness: u8,
    /// Layouts often share their bounds with the one element that they wrap.
    is_wrapper: bool,
}

impl Rank {
    fn new(element: Element<'_>, fit: Fit, distance: i64) -> Self {
        let plainness = match element.control() {
            Some(control) => u8::from(control != element),
            None => 2,
        };
        Self {
            fit,
            hidden: !element.is_shown(),
            distance,
            disabled: !element.is_usable(),
            plainness,
            is_wrapper: !element.is_notable(),
        }
    }

    /// Maestro only puts clickable elements first.
    fn by_maestro(element: Element<'_>, distance: i64) -> Self {
        let plainness = u8::from(!element.clickable);
        Self {
            fit: Fit::Exact,
            hidden: false,
            distance,
            disabled: false,
            plainness,
            is_wrapper: false,
        }
    }
}

#[derive(Clone, Copy)]
struct Match<'a> {
    rank: Rank,
    element: Element<'a>,
}

impl<'a> Match<'a> {
    fn found(self) -> Found<'a> {
        Found { element: self.element, partial: self.rank.fit != Fit::Exact, out_of: 1 }
    }
}

impl Selector {
    /// The one best match: an exact label beats a partial one, then a clickable element beats a
    /// plain one. Equal matches that lead to the same control are one target.
    pub fn resolve<'a>(&self, scene: &'a Scene) -> Result<Found<'a>, ResolveError> {
        self.resolve_as(scene, Role::Any)
    }

    /// Like [`resolve`](Self::resolve), among the elements that can play `role`.
    pub fn resolve_as<'a>(&self, scene: &'a Scene, role: Role) -> Result<Found<'a>, ResolveError> {
        let best = self.best(Scope::Screen(scene), role)?;
        best.ok_or_else(|| self.why_none(scene, role))
    }

    /// The one best match in `scope`, unless nothing matches.
    pub(super) fn resolve_in<'a>(
        &self,
        scope: Scope<'a>,
    ) -> Result<Option<Element<'a>>, ResolveError> {
        Ok(self.best(scope, Role::Any)?.map(|found| found.element))
    }

    /// The matches in `scope` whose labels fit best: "Room 1" is not also "Room 1 annex".
    pub(super) fn closest_in<'a>(
        &self,
        scope: Scope<'a>,
    ) -> Result<Vec<Element<'a>>, ResolveError> {
        // Each part of a control counts, but `index` must count as it does everywhere.
        let matches = match self.index {
            Some(_) => self.ranked(scope, Role::Any)?,
            None => self.narrowed(self.matches(scope, Role::Any)?)?,
        };
        Ok(closest(matches).into_iter().map(|found| found.element).collect())
    }

    fn best<'a>(&self, scope: Scope<'a>, role: Role) -> Result<Option<Found<'a>>, ResolveError> {
        let ranked = self.ranked(scope, role)?;
        let Some(best) = ranked.first().copied() else { return Ok(None) };
        let count = ranked.iter().filter(|other| other.rank == best.rank).count();
        if count == 1 || self.picks_first {
            return Ok(Some(Found { out_of: count, ..best.found() }));
        }
        let counted = self.counted(ranked);
        let tied = counted.iter().enumerate().filter(|(_, found)| found.rank == best.rank);
        let candidates = tied.map(|(index, found)| format!("index {index} is {}", found.element));
        Err(ResolveError::Ambiguous {
            selector: self.to_string(),
            count,
            candidates: candidates.take(AMBIGUOUS_SHOWN).collect(),
        })
    }

    /// Every match, the best first.
    pub fn find_all<'a>(&self, scene: &'a Scene) -> Result<Vec<Found<'a>>, ResolveError> {
        Ok(self.ranked(Scope::Screen(scene), Role::Any)?.into_iter().map(Match::found).collect())
    }

    /// The `index` that would pick `element` among its matches.
    pub(super) fn index_of(&self, element: Element<'_>) -> Option<usize> {
        let ranked = self.ranked(Scope::Screen(element.scene()), Role::Any).ok()?;
        self.counted(ranked).iter().position(|found| found.element == element)
    }

    /// Every match that [is shown](Element::is_shown), the best first: what a check may rely on.
    /// By Maestro's rules, a covered element is shown too.
    pub fn find_shown<'a>(&self, scene: &'a Scene) -> Result<Vec<Found<'a>>, ResolveError> {
        let mut matches = self.matches(Scope::Screen(scene), Role::Any)?;
        if self.index.is_none() {
            matches.retain(|found| !found.rank.hidden);
        }
        self.drop_same_targets(&mut matches, Role::Any);
        let shown = self.narrowed(matches)?.into_iter().filter(|found| !found.rank.hidden);
        Ok(shown.map(Match::found).collect())
    }

    /// Says that nothing is shown that fits it, and what comes close.
    #[doc(hidden)]
    pub fn why_unseen(&self, scene: &Scene) -> String {
        match self.find_all(scene).unwrap_or_default().first() {
            Some(hidden) => format!("{} has {self}, but cannot be seen", hidden.element),
            None => self.why_none(scene, Role::Any).to_string(),
        }
    }

    /// Every element that fits, even several in one control, as the cells of a row are.
    pub fn find_every<'a>(&self, scene: &'a Scene) -> Result<Vec<Found<'a>>, ResolveError> {
        let matches = self.matches(Scope::Screen(scene), Role::Text)?;
        Ok(self.narrowed(matches)?.into_iter().map(Match::found).collect())
    }

    fn why_none(&self, scene: &Scene, role: Role) -> ResolveError {
        let unfit = self.ranked(Scope::Screen(scene), Role::Any).unwrap_or_default();
        match (role, unfit.first().filter(|_| self.is_named())) {
            (Role::Field, Some(unfit)) => ResolveError::NotAField(unfit.element.to_string()),
            (Role::List, Some(unfit)) => ResolveError::NotAList(unfit.element.to_string()),
            (Role::Slider, Some(unfit)) => ResolveError::NotASlider(unfit.element.to_string()),
            _ => ResolveError::NotFound(match self.near_miss(scene) {
                Some(label) => {
                    format!("{self}; it is only part of a word or number in \"{label}\"")
                }
                None => self.to_string(),
            }),
        }
    }

    /// A label that would fit with `"match": "contains"`.
    fn near_miss<'a>(&self, scene: &'a Scene) -> Option<&'a str> {
        if self.mode.is_some() {
            return None;
        }
        let loose = Self { mode: Some(MatchMode::Contains), ..self.clone() };
        let matches = loose.matches(Scope::Screen(scene), Role::Any).ok()?;
        let mut near = matches.into_iter().map(|found| found.element);
        near.find(|element| self.fit(*element).is_none()).map(|element| element.node().label())
    }

    fn ranked<'a>(&self, scope: Scope<'a>, role: Role) -> Result<Vec<Match<'a>>, ResolveError> {
        let mut matches = self.matches(scope, role)?;
        self.drop_same_targets(&mut matches, role);
        self.narrowed(matches)
    }

    /// The elements that fit its own fields and its nested selectors, in document order.
    pub(super) fn fitting<'a>(
        &self,
        scope: Scope<'a>,
    ) -> Result<Vec<(Element<'a>, Fit)>, ResolveError> {
        let Some(scope) = self.inner_scope(scope)? else { return Ok(Vec::new()) };
        let candidates = match self.field("node_id") {
            Some(node_id) => scope.element(node_id).into_iter().collect(),
            None => scope.elements(),
        };
        let mut fitting = if self.is_maestro() {
            self.innermost_fits(candidates)?.into_iter().map(|it| (it, Fit::Exact)).collect()
        } else {
            candidates.into_iter().filter_map(|it| Some((it, self.fit(it)?))).collect()
        };
        self.keep_linked(scope, &mut fitting)?;
        Ok(fitting)
    }

    fn matches<'a>(&self, scope: Scope<'a>, role: Role) -> Result<Vec<Match<'a>>, ResolveError> {
        let (fitting, fits): (Vec<_>, Vec<_>) = self.fitting(scope)?.into_iter().unzip();
        let relations = self.relations(scope.scene(), &fitting);
        let mut matches: Vec<_> = (fitting.into_iter().zip(fits))
            .filter_map(|(matched, fit)| {
                let distances = relations.iter().map(|relation| relation.distance_of(matched));
                let distance = distances.sum::<Option<i64>>()?;
                let element = role.element_for(matched)?;
                let rank = if self.is_maestro() {
                    Rank::by_maestro(element, distance)
                } else {
                    Rank::new(element, fit, distance)
                };
                Some(Match { rank, element })
            })
            .collect();
        let prefers_labels = !self.is_maestro();
        matches.sort_by_key(|found| (found.rank, prefers_labels && !found.element.is_labelled()));
        Ok(matches)
    }

    fn narrowed<'a>(&self, mut matches: Vec<Match<'a>>) -> Result<Vec<Match<'a>>, ResolveError> {
        if let Some(checked) = self.checked {
            matches = with_switch(matches, checked)?;
        }
        let Some(index) = self.index else { return Ok(matches) };
        let counted = self.counted(matches);
        let start = if index < 0 { counted.len() } else { 0 };
        let chosen = start.checked_add_signed(index).and_then(|place| counted.get(place));
        Ok(chosen.copied().into_iter().collect())
    }

    /// Keeps the best of the matches that lead to one control, as an icon and its caption do.
    fn drop_same_targets(&self, matches: &mut Vec<Match<'_>>, role: Role) {
        let mut seen = HashSet::new();
        matches.retain(|Match { element, .. }| {
            // Maestro counts each of them.
            if self.is_maestro() {
                return seen.insert((element.position(), None));
            }
            // A clickable page or list does not make one target of everything in it.
            let control = element.control().filter(|control| !control.is_page());
            let label = (role == Role::Text).then(|| element.node().label());
            seen.insert((control.unwrap_or(*element).position(), label))
        });
    }

    /// The matches in the order in which `index` counts them: the closest labels, best first and
    /// otherwise in document order. Being covered does not move one, or a toolbar that slides over
    /// a row would make the same index mean another row.
    fn counted<'a>(&self, matches: Vec<Match<'a>>) -> Vec<Match<'a>> {
        let mut matches = closest(matches);
        if self.is_maestro() {
            matches.sort_by_key(|found| maestro::index_order(found.element));
            return matches;
        }
        matches.sort_by_key(|Match { rank, element }| {
            let rank = Rank { hidden: element.bounds.is_empty(), ..*rank };
            (rank, !element.is_labelled(), element.position())
        });
        matches
    }
}

/// Those of the ranked `matches` whose labels fit best.
fn closest(mut matches: Vec<Match<'_>>) -> Vec<Match<'_>> {
    let best = matches.first().map(|best| best.rank.fit);
    matches.retain(|other| Some(other.rank.fit) == best);
    matches
}

/// The matches whose switch is `checked`. Only the closest labels count, so that "Wi-Fi" being
/// off is not answered by "Wi-Fi calling" being on.
fn with_switch(matches: Vec<Match<'_>>, checked: bool) -> Result<Vec<Match<'_>>, ResolveError> {
    let Some(best) = matches.first().copied() else { return Ok(matches) };
    let is_closest = |other: &Match<'_>| {
        (other.rank.fit, other.rank.hidden) == (best.rank.fit, best.rank.hidden)
    };
    let closest = matches.into_iter().filter(is_closest);
    let readable: Vec<_> = closest
        .filter_map(|found| match found.element.switches().as_slice() {
            [switch] => Some((found, switch.checked)),
            _ => None,
        })
        .collect();
    let Some(nearest) = readable.first().map(|(found, _)| found.rank.distance) else {
        return Err(ResolveError::NoSingleSwitch(
            best.element.to_string(),
            best.element.switches().len(),
        ));
    };
    let wanted =
        readable.into_iter().filter(|(found, on)| found.rank.distance == nearest && *on == checked);
    Ok(wanted.map(|(found, _)| found).collect())
}
