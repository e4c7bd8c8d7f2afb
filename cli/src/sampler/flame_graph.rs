//! Draws stacks as one SVG file that needs nothing else. Its script only adds zooming.
//!
//! A frame is as wide as its share of the samples, and stands on its caller.

use super::Stacks;
use crate::report::escape;
use std::fmt::Write;

const ROW_PIXELS: usize = 17;
const HEADING_PIXELS: usize = 40;

/// Narrower frames are left out.
const LEAST_PERCENT: f64 = 0.01;

/// Each frame is a nested `svg`, which clips its label.
const STYLE: &str = "text{font:12px sans-serif;fill:#111;pointer-events:none}\
    rect{stroke:#fff}.frame{cursor:pointer}.frame:hover rect{fill:#fff3b0}";

const SCRIPT: &str = "\
const frames = [...document.querySelectorAll('.frame')].map(node =>
  ({node, x: parseFloat(node.getAttribute('x')), width: parseFloat(node.getAttribute('width'))}));
for (const chosen of frames) chosen.node.onclick = () => frames.forEach(({node, x, width}) => {
  const scaled = at => Math.min(Math.max((at - chosen.x) / chosen.width, 0), 1) * 100;
  node.setAttribute('x', scaled(x) + '%');
  node.setAttribute('width', scaled(x + width) - scaled(x) + '%');
});";

/// A frame that the samples `start..end` share, in the order of their stacks.
#[derive(Debug, PartialEq)]
struct Frame<'a> {
    name: &'a str,
    depth: usize,
    start: u64,
    end: u64,
}

/// The stacks are sorted, so those with a common beginning are neighbours.
fn merge(stacks: &Stacks) -> Vec<Frame<'_>> {
    let mut frames = vec![Frame { name: "all", depth: 0, start: 0, end: 0 }];
    let mut open = vec![0];
    for (stack, count) in stacks {
        let is_same = |&(&at, name): &(&usize, &String)| frames[at].name == name;
        let shared = open[1..].iter().zip(stack).take_while(is_same).count();
        let start = frames[0].end;
        open.truncate(1 + shared);
        for name in &stack[shared..] {
            frames.push(Frame { name, depth: open.len(), start, end: start });
            open.push(frames.len() - 1);
        }
        open.iter().for_each(|&at| frames[at].end += count);
    }
    frames
}

pub fn draw(stacks: &Stacks, title: &str) -> String {
    let mut frames = merge(stacks);
    let total = frames[0].end;
    let percent = |samples: u64| 100.0 * samples as f64 / total.max(1) as f64;
    frames.retain(|frame| percent(frame.end - frame.start) >= LEAST_PERCENT);
    let top = frames.iter().map(|frame| frame.depth).max().unwrap_or(0);
    let (title, height) = (escape(title), HEADING_PIXELS + (top + 1) * ROW_PIXELS);
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='100%' height='{height}' style='background:#fff'>\n\
         <title>{title}</title><style>{STYLE}</style>\n\
         <text x='4' y='22'>{title}: {total} samples. Click a frame to zoom, and the lowest to go back.</text>\n"
    );
    for Frame { name, depth, start, end } in frames {
        let (x, y) = (percent(start), HEADING_PIXELS + (top - depth) * ROW_PIXELS);
        let (samples, width, color, name) =
            (end - start, percent(end - start), color(name), escape(name));
        let _ = writeln!(
            svg,
            "<svg class='frame' x='{x:.4}%' y='{y}' width='{width:.4}%' height='{ROW_PIXELS}'>\
             <title>{name}: {samples} samples, {width:.1}%</title>\
             <rect width='100%' height='100%' fill='{color}'/><text x='3' y='13'>{name}</text></svg>"
        );
    }
    svg + "<script><![CDATA[\n" + SCRIPT + "\n]]></script></svg>\n"
}

/// Orange for the application, green for the class library and blue for the kernel.
fn color(name: &str) -> String {
    const LIBRARY: [&str; 6] = ["java.", "javax.", "jdk.", "sun.", "ibrik.", "dispatch of "];
    let hue = match name {
        _ if name.starts_with('[') => 205,
        _ if LIBRARY.iter().any(|prefix| name.starts_with(prefix)) => 100,
        _ => 28,
    };
    let shade = name.bytes().fold(0, u8::wrapping_add) % 16;
    format!("hsl({hue},75%,{}%)", 62 + shade)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stacks(folded: &[(&str, u64)]) -> Stacks {
        folded
            .iter()
            .map(|(it, count)| (it.split(';').map(String::from).collect(), *count))
            .collect()
    }

    #[test]
    fn frames_merge_only_under_the_same_callers() {
        let stacks = stacks(&[("a;b", 2), ("a", 1), ("a;c;b", 4), ("d;c", 3)]);
        let frames: Vec<_> =
            merge(&stacks).iter().map(|it| (it.name, it.depth, it.start..it.end)).collect();
        let expected = [
            ("all", 0, 0..10),
            ("a", 1, 0..7),
            ("b", 2, 1..3),
            ("c", 2, 3..7),
            ("b", 3, 3..7),
            ("d", 1, 7..10),
            ("c", 2, 7..10),
        ];
        assert_eq!(frames, expected);
    }

    #[test]
    fn names_stay_text_and_no_samples_draw_nothing() {
        assert!(draw(&stacks(&[("A.<init>", 1)]), "x").contains(">A.&lt;init"));
        assert!(!draw(&Stacks::new(), "x").contains("class='frame'"));
    }
}
