//! JSON's grammar, with comments and trailing commas, and the limits on a file's shape.

use std::collections::HashSet;
use std::ops::Range;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use tapline_model::MAX_STEPS;

use super::{Slot, Tree, unquoted};
use crate::report::{Diagnostic, Report};
use crate::text::clipped;

const MAX_DEPTH: usize = 64;
const MAX_KEYS: usize = 10_000;
const MAX_KEYS_AND_VALUES: usize = 5_000_000;

type Parsed<T> = Result<T, Diagnostic>;

pub(super) fn scanner(text: &str) -> Scanner<'_> {
    let plain_json = ScannerOptions {
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    Scanner::new(text, &plain_json)
}

/// The tree of `text`, without the text itself. A repeated key is reported and passed over.
pub(super) fn parse(text: &str, report: &mut Report) -> Parsed<Tree> {
    let (scanner, tree) = (scanner(text), Tree::default());
    let mut parser = Parser { text, scanner, token: None, last: 0..0, count: 0, tree, report };
    parser.advance()?;
    if parser.token.is_none() {
        return Err(Diagnostic::error(0..0, "the file is empty"));
    }
    let root = parser.value(0, None)?;
    if parser.token.is_some() {
        return Err(parser.unexpected("the end of the file"));
    }
    parser.tree.slots.shrink_to_fit();
    Ok(Tree { root: Some(root), ..parser.tree })
}

struct Parser<'t> {
    text: &'t str,
    scanner: Scanner<'t>,
    /// The next token that is no comment, and the place of the one before it.
    token: Option<Token<'t>>,
    last: Range<usize>,
    count: usize,
    tree: Tree,
    report: &'t mut Report,
}

impl Parser<'_> {
    fn span(&self) -> Range<usize> {
        self.scanner.token_start()..self.scanner.token_end()
    }

    fn advance(&mut self) -> Parsed<()> {
        self.last = self.span();
        loop {
            self.token = self.scanner.scan().map_err(|error| {
                let mut message = error.kind().to_string();
                message.get_mut(..1).into_iter().for_each(str::make_ascii_lowercase);
                self.with_hint(Diagnostic::error(error.range().start..error.range().end, message))
            })?;
            let span = self.span();
            match self.token {
                Some(Token::CommentLine(_) | Token::CommentBlock(_)) => {
                    self.tree.first_comment.get_or_insert(span);
                }
                Some(Token::String(_)) if self.text[span.clone()].contains(['\n', '\r']) => {
                    let error = Diagnostic::error(span, "this text does not end on its line");
                    return Err(error.with_help("close it with `\"`; a line break in it is `\\n`"));
                }
                _ => return Ok(()),
            }
        }
    }

    fn take(&mut self, token: &Token<'_>) -> Parsed<bool> {
        let is_next = self.token.as_ref() == Some(token);
        if is_next {
            self.advance()?;
        }
        Ok(is_next)
    }

    fn unexpected(&self, expected: &str) -> Diagnostic {
        if self.token.is_none() {
            let message = format!("expected {expected}, but the file ends here");
            return Diagnostic::error(self.last.clone(), message);
        }
        let found = clipped(&self.text[self.span()], 40);
        self.with_hint(Diagnostic::error(
            self.span(),
            format!("expected {expected}, not `{found}`"),
        ))
    }

    /// Names the likely cause of an error at the present token.
    fn with_hint(&self, error: Diagnostic) -> Diagnostic {
        let first_at = |offset| self.text.get(offset..).and_then(|rest| rest.chars().next());
        let hint = match (first_at(self.scanner.token_start()), first_at(error.span.start)) {
            (Some('“' | '”' | '„' | '‘' | '’' | '\''), _) => {
                "JSON takes straight double quotes: \""
            }
            (Some('"'), Some('\\')) => "a backslash in a text is written twice: \\\\",
            (Some('`'), _) => "remove the Markdown fence around the JSON",
            (Some('#'), _) => "a comment starts with //",
            (Some('\0'), _) => "this may be UTF-16 with no byte order mark; save the file as UTF-8",
            (Some(first), _) if first.is_alphabetic() => {
                "keys and texts go in double quotes; true, false and null are in lower case"
            }
            _ => return error,
        };
        error.with_help(hint)
    }

    /// Reads the value at the present token. `key` is the one that leads to it.
    fn value(&mut self, depth: usize, key: Option<Slot>) -> Parsed<Slot> {
        let opening = self.span();
        self.count += 1;
        if self.count > MAX_KEYS_AND_VALUES {
            let message = "the file is past the limit of 5,000,000 keys and values";
            return Err(Diagnostic::error(opening, message));
        }
        let children = match self.token {
            Some(Token::OpenBrace | Token::OpenBracket) if depth == MAX_DEPTH => {
                let message = "this is past the limit of 64 levels of nesting";
                return Err(Diagnostic::error(opening, message));
            }
            Some(Token::OpenBrace) => self.object(depth + 1)?,
            Some(Token::OpenBracket) => self.list(depth + 1, key)?,
            Some(Token::String(_) | Token::Number(_) | Token::Boolean(_) | Token::Null) => {
                self.advance()?;
                Vec::new()
            }
            _ => return Err(self.unexpected("a value")),
        };
        // The limit on a file's size keeps all of these within 32 bits.
        let slot = Slot {
            start: opening.start as u32,
            end: self.last.end as u32,
            first_child: self.tree.slots.len() as u32,
            children: children.len() as u32,
        };
        self.tree.slots.extend(children);
        Ok(slot)
    }

    fn object(&mut self, depth: usize) -> Parsed<Vec<Slot>> {
        let (text, opening) = (self.text, self.span());
        let (mut members, mut keys) = (Vec::new(), HashSet::new());
        self.entries(&Token::CloseBrace, |parser| {
            if keys.len() == MAX_KEYS {
                let message = "this object is past the limit of 10,000 keys";
                return Err(Diagnostic::error(opening.clone(), message));
            } else if !matches!(parser.token, Some(Token::String(_))) {
                return Err(parser.unexpected("a key or `}`"));
            }
            let key = parser.value(depth, None)?;
            if !parser.take(&Token::Colon)? {
                return Err(parser.unexpected("`:`"));
            }
            let value = parser.value(depth, Some(key))?;
            match keys.replace(unquoted(&text[key.span()])) {
                Some(name) => {
                    let message = format!("the key `{name}` is repeated");
                    parser.report.push(Diagnostic::error(key.span(), message));
                }
                None => members.extend([key, value]),
            }
            Ok(())
        })?;
        Ok(members)
    }

    fn list(&mut self, depth: usize, key: Option<Slot>) -> Parsed<Vec<Slot>> {
        let opening = self.span();
        let mut items = Vec::new();
        self.entries(&Token::CloseBracket, |parser| {
            if items.len() == MAX_STEPS {
                let message = match key.map(|key| unquoted(&parser.text[key.span()])).as_deref() {
                    Some("steps") => "`steps` is past the limit of 100,000 steps",
                    _ => "this list is past the limit of 100,000 entries",
                };
                return Err(Diagnostic::error(opening.clone(), message));
            }
            items.push(parser.value(depth, None)?);
            Ok(())
        })?;
        Ok(items)
    }

    /// Reads from an opening bracket to past its `closing` one, with commas between the entries.
    fn entries(
        &mut self,
        closing: &Token<'_>,
        mut entry: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        self.advance()?;
        while !self.take(closing)? {
            entry(self)?;
            let has_comma = self.take(&Token::Comma)?;
            match (has_comma, self.token.as_ref() == Some(closing)) {
                (true, true) => {
                    self.tree.first_trailing_comma.get_or_insert(self.last.clone());
                }
                (false, false) => {
                    return Err(self.unexpected(&format!("`,` or `{}`", closing.as_str())));
                }
                _ => {}
            }
        }
        Ok(())
    }
}
