//! A point as an argument gives it: within the display, or within an element.

use std::fmt;

use tapline_device::{Point, Rect};

/// So far across and down some area, from its top left corner.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    Percent(i32, i32),
    Pixels(i32, i32),
}

impl Place {
    /// Reads `50%,90%` or `120,800`. One percent sign stands for both.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let number = |part: &str| {
            let digits = part.trim().strip_suffix('%').unwrap_or(part).trim();
            digits.parse::<i32>().ok().filter(|number| *number >= 0)
        };
        let (x, y) = text.split_once(',')?;
        let (x, y) = (number(x)?, number(y)?);
        if text.contains('%') {
            (x <= 100 && y <= 100).then_some(Self::Percent(x, y))
        } else {
            Some(Self::Pixels(x, y))
        }
    }

    /// Its point in `area`, unless it lies outside. 100% is the last pixel.
    pub(crate) fn within(self, area: Rect) -> Option<Point> {
        let point = match self {
            Self::Percent(across, down) => {
                let Point { x, y } = along(area, across, down);
                Point::new(
                    x.min(area.right.saturating_sub(1)),
                    y.min(area.bottom.saturating_sub(1)),
                )
            }
            Self::Pixels(x, y) => Point::new(area.left.checked_add(x)?, area.top.checked_add(y)?),
        };
        area.contains(point).then_some(point)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Percent(across, down) => write!(f, "{across}%,{down}%"),
            Self::Pixels(x, y) => write!(f, "{x},{y}"),
        }
    }
}

/// The point so many percent across and down `area`.
pub(crate) fn along(area: Rect, across: i32, down: i32) -> Point {
    let part = |length: i32, percent| length / 100 * percent + length % 100 * percent / 100;
    Point::new(
        area.left.saturating_add(part(area.width(), across)),
        area.top.saturating_add(part(area.height(), down)),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_two_whole_percents_or_two_pixels() {
        let area = Rect::new(100, 200, 300, 600);
        let point = |text| Place::parse(text).unwrap().within(area);
        assert_eq!(point(" 50 % , 25"), Some(Point::new(200, 300)));
        assert_eq!(point("100%,100%"), Some(Point::new(299, 599)));
        assert_eq!(point("199,0"), Some(Point::new(299, 200)));
        assert_eq!(point("200,0"), None);
        assert_eq!(point("2147483647,0"), None);
        for text in ["", "50", "1,2,3", "101%,0%", "50%,800", "-1,0", "0.5%,1%", "5%%,1"] {
            assert_eq!(Place::parse(text), None, "{text}");
        }
    }
}
