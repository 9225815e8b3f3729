//! A JSON text with the place of each key and value.
//!
//! A value takes 16 bytes here and is decoded on demand. A general-purpose syntax tree of 32 MiB
//! of small values would take a gigabyte before any limit could be checked.

mod syntax;

use std::borrow::Cow;
use std::ops::Range;

use jsonc_parser::tokens::Token;

use crate::report::Report;
use crate::text;

#[derive(Debug, Default)]
pub(crate) struct Tree {
    pub(crate) text: String,
    /// The children of each list are adjacent, and so are the keys and values of each object.
    slots: Vec<Slot>,
    root: Option<Slot>,
    pub(crate) first_comment: Option<Range<usize>>,
    pub(crate) first_trailing_comma: Option<Range<usize>>,
}

#[derive(Debug, Clone, Copy)]
struct Slot {
    start: u32,
    end: u32,
    first_child: u32,
    children: u32,
}

impl Tree {
    /// Reads a file. If it has no root, `report` says why.
    pub(crate) fn parse(bytes: &[u8], report: &mut Report) -> Self {
        let (text, refusal) = text::of_file(bytes);
        let parsed = refusal.map_or_else(|| syntax::parse(&text, report), Err);
        Self { text, ..parsed.map_err(|refusal| report.push(refusal)).unwrap_or_default() }
    }

    pub(crate) fn root(&self) -> Option<Node<'_>> {
        self.root.map(|slot| Node { tree: self, slot })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Object,
    List,
    Text,
    Number,
    Boolean,
    Null,
}

/// One key or value.
#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    tree: &'t Tree,
    slot: Slot,
}

impl Slot {
    fn span(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl<'t> Node<'t> {
    pub(crate) fn span(self) -> Range<usize> {
        self.slot.span()
    }

    pub(crate) fn start(self) -> usize {
        self.span().start
    }

    /// Its source text.
    pub(crate) fn written(self) -> &'t str {
        &self.tree.text[self.span()]
    }

    pub(crate) fn shape(self) -> Shape {
        match self.written().as_bytes().first() {
            Some(b'{') => Shape::Object,
            Some(b'[') => Shape::List,
            Some(b'"') => Shape::Text,
            Some(b't' | b'f') => Shape::Boolean,
            Some(b'n') => Shape::Null,
            _ => Shape::Number,
        }
    }

    /// A string's content; anything else as it is written.
    pub(crate) fn text(self) -> Cow<'t, str> {
        unquoted(self.written())
    }

    /// Whether it is a string that starts with a `\u` escape. That is how a file says that it
    /// means a text which would otherwise be taken for one of TouchPilot's leftovers.
    pub(crate) fn is_verbatim(self) -> bool {
        self.written().starts_with("\"\\u")
    }

    fn children_if(self, shape: Shape) -> &'t [Slot] {
        let count = if self.shape() == shape { self.slot.children as usize } else { 0 };
        &self.tree.slots[self.slot.first_child as usize..][..count]
    }

    pub(crate) fn item(self, index: usize) -> Option<Self> {
        self.children_if(Shape::List).get(index).map(|&slot| Self { slot, ..self })
    }

    /// The entries of a list; none for anything else.
    pub(crate) fn items(self) -> impl ExactSizeIterator<Item = Self> {
        self.children_if(Shape::List).iter().map(move |&slot| Self { slot, ..self })
    }

    /// The keys and values of an object; none for anything else.
    pub(crate) fn members(self) -> impl ExactSizeIterator<Item = (Self, Self)> {
        let (pairs, _) = self.children_if(Shape::Object).as_chunks::<2>();
        pairs.iter().map(move |pair| pair.map(|slot| Self { slot, ..self }).into())
    }

    /// The members whose value is not null, which counts as absent.
    pub(crate) fn given(self) -> impl Iterator<Item = (Self, Self)> {
        self.members().filter(|(_, value)| value.shape() != Shape::Null)
    }

    pub(crate) fn get(self, key: &str) -> Option<Self> {
        self.given().find(|(name, _)| name.text() == key).map(|(_, value)| value)
    }

    /// How a message quotes it.
    pub(crate) fn described(self) -> String {
        match self.shape() {
            Shape::Object => "an object".to_owned(),
            Shape::List => "a list".to_owned(),
            _ => text::clipped(self.written(), 80),
        }
    }
}

fn unquoted(written: &str) -> Cow<'_, str> {
    match written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(content) if !content.contains('\\') => content.into(),
        Some(_) => match syntax::scanner(written).scan() {
            Ok(Some(Token::String(content))) => content,
            _ => written.into(),
        },
        None => written.into(),
    }
}
