//! Diagnostics in the style of rustc.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use tapline_model::Problem;

use super::{Diagnostic, Report};

pub(super) const MAX_SHOWN: usize = 200;

/// How many bytes of a line are quoted on either side of a diagnostic's start.
const CONTEXT_BYTES: usize = 200;

impl Report {
    pub(crate) fn render(&self, name: &str, text: &str, color: bool) -> String {
        let renderer = if color { Renderer::styled() } else { Renderer::plain() };
        // Warnings never crowd out an error.
        let mut shown: Vec<_> = self.diagnostics.iter().collect();
        shown.sort_by_key(|diagnostic| !diagnostic.is_error());
        let hidden = shown.split_off(shown.len().min(MAX_SHOWN));
        shown.sort_by_key(|diagnostic| diagnostic.span.start);

        let mut blocks: Vec<_> =
            shown.into_iter().map(|it| block(&renderer, it, &printable(name), text)).collect();
        if !hidden.is_empty() {
            let is_cut_short = self.errors.max(self.warnings) == Problem::MAX_REPORTED;
            let at_least = if is_cut_short { "at least " } else { "" };
            let note = format!("{at_least}{} more are not shown", hidden.len());
            let group = Group::with_title(Level::NOTE.primary_title(note));
            blocks.push(renderer.render(&[group]) + "\n");
        }
        blocks.join("\n")
    }
}

fn block(renderer: &Renderer, diagnostic: &Diagnostic, name: &str, text: &str) -> String {
    let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
    let (line, column) = (diagnostic.line as usize, diagnostic.column as usize);
    let (excerpt, span) = excerpt(text, &diagnostic.span);
    let column_in_excerpt = excerpt[..span.start].chars().count() + 1;
    let place: Element<'_> = if excerpt.is_empty() {
        Origin::path(name).line(line).char_column(column).into()
    } else {
        let snippet = Snippet::source(excerpt).path(name).line_start(line);
        snippet.annotation(AnnotationKind::Primary.span(span)).into()
    };
    let group = (level.primary_title(printable(&diagnostic.headline())).element(place))
        .elements(diagnostic.help.iter().map(|help| Level::HELP.message(printable(help))));
    // The renderer counts columns from the start of the excerpt, which may be far into the line.
    let [counted, actual] = [column_in_excerpt, column].map(|it| format!("{name}:{line}:{it}"));
    renderer.render(&[group]).replacen(&counted, &actual, 1) + "\n"
}

/// The part of one line around the start of `span`, and what lies of `span` within it.
fn excerpt<'a>(text: &'a str, span: &Range<usize>) -> (&'a str, Range<usize>) {
    let at = text.floor_char_boundary(span.start);
    let from = text.floor_char_boundary(at.saturating_sub(CONTEXT_BYTES));
    let to = text.floor_char_boundary(at + CONTEXT_BYTES);
    let from = text[from..at].rfind(['\n', '\r']).map_or(from, |before| from + before + 1);
    let to = text[at..to].find(['\n', '\r']).map_or(to, |after| at + after);
    (&text[from..to], at - from..text.floor_char_boundary(span.end).clamp(at, to) - from)
}

/// A file's text must not steer the terminal.
pub(super) fn printable(text: &str) -> String {
    let shown = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.chars().map(shown).collect()
}
