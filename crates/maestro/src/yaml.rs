//! YAML as a tree whose values know their places. Scalars keep their spelling.

use std::collections::HashMap;

use saphyr_parser::{Event, Parser, ScalarStyle, ScanError, Span, StrInput};

use crate::fault::{Fault, Place};
use crate::slips;

const MAX_DEPTH: usize = 64;
/// An alias counts as all that it stands for, here and in [`MAX_TEXT_BYTES`].
const MAX_VALUES: usize = 100_000;
const MAX_TEXT_BYTES: usize = 4 << 20;

#[derive(Debug, Clone)]
pub(crate) struct Node {
    pub(crate) place: Place,
    pub(crate) value: Value,
}

#[derive(Debug, Clone)]
pub(crate) enum Value {
    Null,
    /// A scalar without quotes, which may stand for a number or a boolean.
    Plain(String),
    Quoted(String),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub(crate) key: String,
    /// The place of the key.
    pub(crate) place: Place,
    pub(crate) value: Node,
}

impl Node {
    pub(crate) fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub(crate) fn text(&self) -> Result<&str, Fault> {
        match &self.value {
            Value::Plain(text) | Value::Quoted(text) => Ok(text),
            _ => Err(self.is_not("text")),
        }
    }

    pub(crate) fn flag(&self) -> Result<bool, Fault> {
        let text = self.text().unwrap_or_default();
        text.trim().to_ascii_lowercase().parse().map_err(|_| self.is_not("`true` or `false`"))
    }

    pub(crate) fn integer(&self) -> Result<i64, Fault> {
        integer(self.text().unwrap_or_default()).ok_or_else(|| self.is_not("a whole number"))
    }

    pub(crate) fn list(&self) -> Result<&[Node], Fault> {
        match &self.value {
            Value::List(items) => Ok(items),
            _ => Err(self.is_not("a list")),
        }
    }

    /// The items of a list, or else the value alone.
    pub(crate) fn one_or_more(&self) -> &[Node] {
        self.list().unwrap_or(std::slice::from_ref(self))
    }

    pub(crate) fn entries(&self) -> Result<&[Entry], Fault> {
        match &self.value {
            Value::Map(entries) => Ok(entries),
            _ => Err(self.is_not("`key: value` lines")),
        }
    }

    pub(crate) fn is_not(&self, expected: &str) -> Fault {
        let found = match &self.value {
            Value::Null => "nothing".to_owned(),
            Value::Plain(text) | Value::Quoted(text) => format!("\"{text}\""),
            Value::List(_) => "a list".to_owned(),
            Value::Map(_) => "`key: value` lines".to_owned(),
        };
        Fault::error(self.place, format!("expected {expected}, found {found}"))
    }
}

/// Reads `10000`, `10_000` or `10000.0`. A fraction is cut off, as in Maestro.
pub(crate) fn integer(text: &str) -> Option<i64> {
    let number: f64 = text.trim().replace('_', "").parse().ok()?;
    number.is_finite().then_some(number as i64)
}

/// The documents of the source with the number `file`, and warnings about them.
pub(crate) fn parse(file: usize, text: &str) -> Result<(Vec<Node>, Vec<Fault>), Fault> {
    // The parser takes this character for the end of the file, and would drop what follows.
    if let Some(offset) = text.find('\0') {
        let line = text[..offset].matches('\n').count() + 1;
        let place = Place { file, line, ..Place::default() };
        return Err(Fault::error(place, "this is not text").help("save the file as UTF-8"));
    }
    let mut reader = Reader {
        file,
        text,
        lines: text.lines().map(|line| line.chars().collect()).collect(),
        parser: Parser::new_from_str(text),
        anchors: HashMap::new(),
        size: Size::default(),
        warnings: Vec::new(),
    };
    let mut documents = Vec::new();
    loop {
        match reader.next()? {
            (Event::StreamEnd, _) => return Ok((documents, reader.warnings)),
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (event, place) => documents.push(reader.node(event, place, 0)?),
        }
    }
}

struct Reader<'t> {
    file: usize,
    text: &'t str,
    /// The parser counts columns in characters.
    lines: Vec<Vec<char>>,
    parser: Parser<'t, StrInput<'t>>,
    anchors: HashMap<usize, Node>,
    size: Size,
    warnings: Vec<Fault>,
}

#[derive(Default)]
struct Size {
    values: usize,
    text_bytes: usize,
}

impl Size {
    fn add(&mut self, text: &str, depth: usize, place: Place) -> Result<(), Fault> {
        self.values += 1;
        self.text_bytes += text.len();
        let limit = if depth > MAX_DEPTH {
            "64 levels"
        } else if self.values > MAX_VALUES {
            "100,000 values"
        } else if self.text_bytes > MAX_TEXT_BYTES {
            "4 MiB of text"
        } else {
            return Ok(());
        };
        let message =
            format!("the file is past the limit of {limit}, with its aliases written out");
        Err(Fault::limit(place, message))
    }

    /// Counts a copy of `node`, before it is made.
    fn add_copy(&mut self, node: &Node, depth: usize, place: Place) -> Result<(), Fault> {
        match &node.value {
            Value::Null => self.add("", depth, place),
            Value::Plain(text) | Value::Quoted(text) => self.add(text, depth, place),
            Value::List(items) => {
                self.add("", depth, place)?;
                items.iter().try_for_each(|item| self.add_copy(item, depth + 1, place))
            }
            Value::Map(entries) => {
                self.add("", depth, place)?;
                entries.iter().try_for_each(|entry| {
                    self.add(&entry.key, depth + 1, place)?;
                    self.add_copy(&entry.value, depth + 1, place)
                })
            }
        }
    }
}

impl<'t> Reader<'t> {
    fn next(&mut self) -> Result<(Event<'t>, Place), Fault> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, self.place(span))),
            Some(Err(error)) => Err(self.syntax_error(&error)),
            None => Ok((Event::StreamEnd, Place { file: self.file, ..Place::default() })),
        }
    }

    fn place(&self, Span { start, end }: Span) -> Place {
        let is_one_line = start.line() == end.line();
        let length = if is_one_line { end.col().saturating_sub(start.col()) } else { usize::MAX };
        Place { file: self.file, line: start.line(), column: start.col(), length }
    }

    fn syntax_error(&self, error: &ScanError) -> Fault {
        let place = self.place(Span::empty(*error.marker()));
        let fault = Fault::error(place, format!("this is not valid YAML: {}", error.info()));
        // Text that was copied from a web page has these, and they cannot be seen.
        let mut lines = self.text.lines().take(place.line);
        match lines.position(|line| line.contains(":\u{a0}") || line.starts_with('\u{a0}')) {
            Some(index) => {
                fault.help(format!("line {} has a no-break space in place of a space", index + 1))
            }
            None => fault,
        }
    }

    /// The value that begins with `event`.
    fn node(&mut self, event: Event<'t>, place: Place, depth: usize) -> Result<Node, Fault> {
        let text = if let Event::Scalar(text, ..) = &event { text.as_ref() } else { "" };
        self.size.add(text, depth, place)?;
        let (value, anchor) = match event {
            Event::Scalar(text, ScalarStyle::Plain, anchor, None) => (plain(&text), anchor),
            Event::Scalar(text, _, anchor, _) => (Value::Quoted(text.into_owned()), anchor),
            Event::SequenceStart(anchor, _) => (self.list(depth + 1)?, anchor),
            Event::MappingStart(anchor, _) => (self.map(depth + 1)?, anchor),
            Event::Alias(anchor) => return self.alias(anchor, place, depth),
            _ => return Err(Fault::error(place, "this is not valid YAML: a value is missing")),
        };
        let node = Node { place, value };
        if anchor != 0 {
            self.size.add_copy(&node, depth, place)?;
            self.anchors.insert(anchor, node.clone());
        }
        Ok(node)
    }

    fn alias(&mut self, anchor: usize, place: Place, depth: usize) -> Result<Node, Fault> {
        let Some(node) = self.anchors.get(&anchor) else {
            return Err(Fault::error(place, "this alias stands inside the value that it names"));
        };
        self.size.add_copy(node, depth, place)?;
        Ok(node.clone())
    }

    fn list(&mut self, depth: usize) -> Result<Value, Fault> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, _) => return Ok(Value::List(items)),
                (event, place) => items.push(self.node(event, place, depth)?),
            }
        }
    }

    fn map(&mut self, depth: usize) -> Result<Value, Fault> {
        let mut entries = Vec::new();
        loop {
            let key = match self.next()? {
                (Event::MappingEnd, _) => return Ok(Value::Map(entries)),
                (event, place) => self.node(event, place, depth)?,
            };
            let (event, place) = self.next()?;
            if let Event::Scalar(text, ScalarStyle::Plain, ..) = &event
                && !text.is_empty()
            {
                self.warnings.extend(slips::in_unquoted(text, place, &self.lines));
            }
            let mut value = self.node(event, place, depth)?;
            // A value that is left out has no place of its own.
            if value.is_null() {
                value.place = key.place;
            }
            entries.push(Entry { key: key.text()?.to_owned(), place: key.place, value });
        }
    }
}

fn plain(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        _ => Value::Plain(text.to_owned()),
    }
}
