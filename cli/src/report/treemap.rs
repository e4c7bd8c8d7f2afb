//! Draws sizes as a treemap: one page with no script, in which every name is text.

use super::escape;
use ibrik_builder::firmware::Size;
use std::collections::BTreeMap;

const STYLE: &str = include_str!("treemap.css");

/// The page is laid out for this many pixels, and scales with the window.
const CANVAS: Rectangle = Rectangle { x: 0.0, y: 0.0, width: 1400.0, height: 800.0 };
const CAPTION_HEIGHT: f64 = 17.0;
const MARGIN: f64 = 2.0;

#[derive(Default)]
pub struct Tree {
    bytes: u64,
    children: BTreeMap<String, Tree>,
}

#[derive(Clone, Copy, Debug)]
struct Rectangle {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

impl Tree {
    pub fn add(&mut self, path: &[&str], bytes: u64) {
        self.bytes += bytes;
        if let [name, rest @ ..] = path {
            self.children.entry(name.to_string()).or_default().add(rest, bytes);
        }
    }

    pub fn to_html(&self, title: &str) -> String {
        let (title, total, mut boxes) = (escape(title), Size(self.bytes), String::new());
        self.draw_children("", CANVAS, None, &mut boxes);
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>{title}</title>\n\
             <style>\n{STYLE}</style>\n<h1>{title} <small>{total}</small></h1>\n<main>\n{boxes}</main>\n</html>\n"
        )
    }

    /// Each top-level part has its own hue.
    fn draw_children(&self, path: &str, area: Rectangle, hue: Option<usize>, html: &mut String) {
        let mut children: Vec<_> =
            self.children.iter().filter(|(_, child)| child.bytes > 0).collect();
        children.sort_by_key(|(_, child)| std::cmp::Reverse(child.bytes));
        let weights: Vec<f64> = children.iter().map(|(_, child)| child.bytes as f64).collect();
        for (index, ((name, child), area)) in
            children.into_iter().zip(squarify(&weights, area)).enumerate()
        {
            let Rectangle { x, y, width, height } = area;
            let (name, size, hue) =
                (escape(name), Size(child.bytes), hue.unwrap_or((210 + index * 137) % 360));
            let [left, wide] = [x, width].map(|it| 100.0 * it / CANVAS.width);
            let [top, high] = [y, height].map(|it| 100.0 * it / CANVAS.height);
            *html += &format!(
                "<div style=\"--hue:{hue};left:{left:.3}%;top:{top:.3}%;width:{wide:.3}%;height:{high:.3}%\" \
                 title=\"{path}{name}: {size}\"><span>{name} <small>{size}</small></span></div>\n"
            );
            let (width, height) = (width - 2.0 * MARGIN, height - CAPTION_HEIGHT - MARGIN);
            if width.min(height) > CAPTION_HEIGHT {
                let inside = Rectangle { x: x + MARGIN, y: y + CAPTION_HEIGHT, width, height };
                child.draw_children(&format!("{path}{name} › "), inside, Some(hue), html);
            }
        }
    }
}

/// Divides `area` in proportion to `weights`, which descend. Each strip runs along the shorter side,
/// and grows for as long as that brings its worst rectangle closer to a square.
fn squarify(mut weights: &[f64], mut area: Rectangle) -> Vec<Rectangle> {
    let scale = area.width * area.height / weights.iter().sum::<f64>();
    let mut rectangles = Vec::new();
    while !weights.is_empty() {
        let side = area.width.min(area.height);
        let thickness = |count: usize| weights[..count].iter().sum::<f64>() * scale / side;
        let worst = |count: usize| {
            let square = thickness(count).powi(2);
            (weights[0] * scale / square).max(square / (weights[count - 1] * scale))
        };
        let count =
            (1..weights.len()).find(|&it| worst(it + 1) > worst(it)).unwrap_or(weights.len());
        let (thickness, is_column, mut offset) = (thickness(count), area.width > area.height, 0.0);
        for length in weights[..count].iter().map(|weight| weight * scale / thickness) {
            rectangles.push(match is_column {
                true => Rectangle { y: area.y + offset, width: thickness, height: length, ..area },
                false => Rectangle { x: area.x + offset, width: length, height: thickness, ..area },
            });
            offset += length;
        }
        area = match is_column {
            true => Rectangle { x: area.x + thickness, width: area.width - thickness, ..area },
            false => Rectangle { y: area.y + thickness, height: area.height - thickness, ..area },
        };
        weights = &weights[count..];
    }
    rectangles
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rectangles_tile_the_area_in_proportion() {
        let rng = &mut fastrand::Rng::with_seed(7);
        for count in 1..40 {
            let mut weights: Vec<f64> = (0..count).map(|_| f64::from(1 << rng.u32(..12))).collect();
            weights.sort_by(|a, b| b.total_cmp(a));
            let (total, rectangles) = (weights.iter().sum::<f64>(), squarify(&weights, CANVAS));
            let overlap = |a: &Rectangle, b: &Rectangle| {
                let width = (a.x + a.width).min(b.x + b.width) - a.x.max(b.x);
                let height = (a.y + a.height).min(b.y + b.height) - a.y.max(b.y);
                width.max(0.0) * height.max(0.0) / (CANVAS.width * CANVAS.height)
            };
            for (index, rectangle) in rectangles.iter().enumerate() {
                assert!((overlap(rectangle, &CANVAS) - weights[index] / total).abs() < 1e-9);
                assert!(rectangles[..index].iter().all(|other| overlap(rectangle, other) < 1e-9));
            }
        }
    }

    #[test]
    fn names_stay_text() {
        let mut tree = Tree::default();
        tree.add(&["code", "\"><script>"], 10);
        assert!(!tree.to_html("<script>").contains("<script>"));
    }
}
