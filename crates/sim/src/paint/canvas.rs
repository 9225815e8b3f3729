//! A paletted picture at half the display's size, which keeps it quick even in a debug build.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use tapline_device::Rect;

const LONGEST_SIDE: i32 = 2048;
/// A pixel is an ink over a ground, at one of this many strengths.
const STRENGTHS: u8 = 5;
const COLOURS: [[u8; 3]; 7] = [
    [0xFD, 0xFC, 0xFF],
    [0xE3, 0xE9, 0xF8],
    [0xBD, 0xC3, 0xD1],
    [0x6B, 0x72, 0x82],
    [0x1A, 0x1C, 0x24],
    [0x2F, 0x5B, 0xD0],
    [0xB3, 0x26, 0x1E],
];
const INKS: u8 = COLOURS.len() as u8;

/// An index into [`COLOURS`].
#[derive(Debug, Clone, Copy)]
pub(super) enum Ink {
    Paper,
    Tint,
    Line,
    Muted,
    Text,
    Accent,
    Alert,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Align {
    Left,
    Center,
}

pub(super) struct Canvas {
    display: Rect,
    /// How many of the display's pixels lie along one of ours.
    scale: i32,
    width: usize,
    pixels: Vec<u8>,
}

/// A part of the canvas, in its own pixels.
#[derive(Clone, Copy)]
struct Area {
    left: usize,
    top: usize,
    width: usize,
    height: usize,
}

impl Canvas {
    pub(super) fn new(display: Rect) -> Self {
        let scale = 2.max(1 + display.width().max(display.height()) / LONGEST_SIDE);
        let mut canvas = Self { display, scale, width: 0, pixels: Vec::new() };
        let whole = canvas.area(display);
        canvas.width = whole.width.max(1);
        canvas.pixels = vec![0; canvas.width * whole.height.max(1)];
        canvas
    }

    fn area(&self, bounds: Rect) -> Area {
        let bounds = bounds.intersection(self.display);
        let scaled = |length: i32| usize::try_from(length / self.scale).unwrap_or_default();
        let [left, top, width, height] =
            [bounds.left, bounds.top, bounds.width(), bounds.height()].map(scaled);
        Area { left, top, width, height }
    }

    /// Fills a rectangle whose corners are rounded by `radius`.
    pub(super) fn fill(&mut self, bounds: Rect, radius: i32, ink: Ink) {
        let Area { left, top, width, height } = self.area(bounds);
        let radius = usize::try_from(radius / self.scale).unwrap_or_default();
        let radius = radius.min(width.min(height) / 2);
        let solid = vec![shade(ink as u8, ink as u8, 0); width];
        for row in 0..height {
            let rise = radius.saturating_sub(row.min(height - 1 - row));
            let corner = if rise > 0 { radius } else { 0 };
            let start = (top + row) * self.width + left;
            if let Some(middle) = self.pixels.get_mut(start + corner..start + width - corner) {
                middle.copy_from_slice(&solid[..middle.len()]);
            }
            for column in 0..corner {
                let distance = (rise as f32 - 0.5).hypot((radius - column) as f32 - 0.5);
                let coverage = ((radius as f32 + 0.5 - distance) * 255.0) as u8;
                self.blend(start + column, ink, coverage);
                self.blend(start + width - 1 - column, ink, coverage);
            }
        }
    }

    /// Darkens all that has been drawn, as a scrim does.
    pub(super) fn dim(&mut self) {
        (0..self.pixels.len()).for_each(|position| self.blend(position, Ink::Text, 128));
    }

    /// Writes `text` at the largest size up to `largest` at which it fits, and cuts off the rest.
    pub(super) fn write(
        &mut self,
        text: &str,
        bounds: Rect,
        largest: RasterHeight,
        ink: Ink,
        align: Align,
    ) {
        use RasterHeight::{Size16, Size20, Size24, Size32};
        let area = self.area(bounds);
        let advance = |size| get_raster_width(FontWeight::Regular, size);
        let lines_at = |size| wrap(text, (area.width / advance(size)).max(1));
        let fits = |size: &RasterHeight| {
            size.val() <= largest.val() && lines_at(*size).len() * size.val() <= area.height
        };
        let size = [Size32, Size24, Size20].into_iter().find(fits).unwrap_or(Size16);
        let mut lines = lines_at(size);
        lines.truncate(area.height / size.val());

        let top = area.top + (area.height - lines.len() * size.val()) / 2;
        for (row, line) in lines.iter().enumerate() {
            let spare = area.width.saturating_sub(line.len() * advance(size));
            let left = area.left + if let Align::Center = align { spare / 2 } else { 0 };
            let start = (top + row * size.val()) * self.width + left;
            for (column, character) in line.iter().enumerate() {
                self.stamp(*character, size, start + column * advance(size), ink);
            }
        }
    }

    fn stamp(&mut self, character: char, size: RasterHeight, start: usize, ink: Ink) {
        let glyph = |character| get_raster(character, FontWeight::Regular, size);
        let Some(glyph) = glyph(look_alike(character)).or_else(|| glyph('?')) else { return };
        for (row, coverages) in glyph.rows().enumerate() {
            for (column, coverage) in coverages.iter().enumerate() {
                self.blend(start + row * self.width + column, ink, *coverage);
            }
        }
    }

    fn blend(&mut self, position: usize, ink: Ink, coverage: u8) {
        let strength = coverage / (u8::MAX / STRENGTHS + 1);
        let Some(pixel) = self.pixels.get_mut(position).filter(|_| strength > 0) else { return };
        let (pair, old_strength) = (*pixel / STRENGTHS, *pixel % STRENGTHS);
        let ground = if old_strength > STRENGTHS / 2 { pair % INKS } else { pair / INKS };
        *pixel = shade(ground, ink as u8, strength);
    }

    pub(super) fn encode(self) -> Result<Vec<u8>, png::EncodingError> {
        let side = |pixels| u32::try_from(pixels).unwrap_or_default();
        let mut file = Vec::new();
        let height = self.pixels.len() / self.width;
        let mut encoder = png::Encoder::new(&mut file, side(self.width), side(height));
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette());
        encoder.set_compression(png::Compression::Fastest);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.pixels)?;
        writer.finish()?;
        Ok(file)
    }
}

/// The palette's index for `ink` over `ground`.
fn shade(ground: u8, ink: u8, strength: u8) -> u8 {
    (ground * INKS + ink) * STRENGTHS + strength
}

fn palette() -> Vec<u8> {
    let mut palette = Vec::new();
    for ground in COLOURS {
        for ink in COLOURS {
            for strength in 0..STRENGTHS {
                let share = f32::from(strength) / f32::from(STRENGTHS - 1);
                let mix =
                    |(ground, ink)| f32::from(ground) * (1.0 - share) + f32::from(ink) * share;
                palette.extend(ground.into_iter().zip(ink).map(|channel| mix(channel) as u8));
            }
        }
    }
    palette
}

/// Breaks lines between words, or inside a word that is longer than a line.
fn wrap(text: &str, columns: usize) -> Vec<Vec<char>> {
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let mut line = Vec::new();
        for word in paragraph.split_inclusive(' ') {
            if !line.is_empty() && line.len() + word.trim_end().chars().count() > columns {
                lines.push(std::mem::take(&mut line));
            }
            for character in word.chars() {
                if line.len() >= columns && character != ' ' {
                    lines.push(std::mem::take(&mut line));
                }
                line.push(character);
            }
        }
        lines.push(line);
    }
    lines
}

/// The font has Latin-1 and no more.
fn look_alike(character: char) -> char {
    match character {
        '\u{2010}'..='\u{2015}' => '-',
        '\u{2018}' | '\u{2019}' => '\'',
        '\u{201C}' | '\u{201D}' => '"',
        '•' => '*',
        space if space.is_whitespace() => ' ',
        other => other,
    }
}
