//! The results as an SVG: a panel for each board, with a bar for each benchmark without a profile
//! and one with.

use super::{Results, peers};

const NAMES_WIDTH: f64 = 150.0;
const PANEL_WIDTH: f64 = 370.0;
/// What the longest bar leaves of a panel, for its number.
const PANEL_MARGIN: f64 = 60.0;
const TOP: f64 = 56.0;
const ROW_HEIGHT: f64 = 28.0;
const BAR_HEIGHT: f64 = 11.0;
const LEGEND_HEIGHT: f64 = 56.0;
const BARS: [(bool, &str, &str); 2] =
    [(false, "#8fb8de", "Without a profile"), (true, "#1f4e79", "With a profile")];
const BOLD: &str = r#"font-weight="bold""#;

struct Canvas(String);

impl Canvas {
    fn text(&mut self, x: f64, y: f64, style: &str, text: &str) {
        self.0 += &format!("<text x=\"{x:.1}\" y=\"{y}\" {style}>{text}</text>\n");
    }

    fn bar(&mut self, [x, y]: [f64; 2], [width, height]: [f64; 2], colour: &str) {
        self.0 += &format!(
            "<rect x=\"{x:.1}\" y=\"{y}\" width=\"{width:.1}\" height=\"{height}\" fill=\"{colour}\"/>\n"
        );
    }

    fn panel(&mut self, left: f64, bottom: f64, results: &Results) {
        let ratios =
            results.rows.iter().flat_map(|row| row.ours.iter().map(|&it| results.ratio(row, it)));
        let scale = (PANEL_WIDTH - PANEL_MARGIN) / ratios.fold(1.0, f64::max);
        self.text(left, 22.0, &format!("{BOLD} font-size=\"14\""), results.board);
        self.text(left, 40.0, r#"font-size="12""#, &results.meaning());
        self.bar([left + scale, TOP], [1.0, bottom - TOP + 4.0], "#c0392b");
        let caption = r##"font-size="12" text-anchor="middle" fill="#c0392b""##;
        self.text(left + scale, bottom + 17.0, caption, &peers::title(results.peers[0]));
        for (index, row) in results.rows.iter().enumerate() {
            let mut y = TOP + index as f64 * ROW_HEIGHT + 3.0;
            for (has_profile, colour, _) in BARS {
                let build =
                    results.builds.iter().position(|build| build.has_profile == has_profile);
                let ratio = results.ratio(row, row.ours[build.expect("a chart has every build")]);
                self.bar([left, y], [ratio * scale, BAR_HEIGHT], colour);
                let style = format!("font-size=\"10\" {}", if row.is_mean { BOLD } else { "" });
                self.text(
                    left + ratio * scale + 4.0,
                    y + 9.0,
                    &style,
                    &results.format_ratio(ratio),
                );
                y += BAR_HEIGHT;
            }
        }
    }
}

/// Every board has the same rows.
pub fn draw(boards: &[Results]) -> String {
    let rows = &boards[0].rows;
    let bottom = TOP + rows.len() as f64 * ROW_HEIGHT;
    let (width, height) = (NAMES_WIDTH + boards.len() as f64 * PANEL_WIDTH, bottom + LEGEND_HEIGHT);
    let mut canvas = Canvas(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"sans-serif\" fill=\"#222\">\n"
    ));
    canvas.bar([0.0, 0.0], [width, height], "#fff");
    for (index, row) in rows.iter().enumerate() {
        let y = TOP + index as f64 * ROW_HEIGHT;
        if row.is_mean {
            canvas.bar([0.0, y], [width, ROW_HEIGHT], "#eee");
        }
        let weight = if row.is_mean { BOLD } else { "" };
        let style = format!("font-size=\"12\" text-anchor=\"end\" {weight}");
        canvas.text(NAMES_WIDTH - 10.0, y + 18.0, &style, &row.name);
    }
    for (index, results) in boards.iter().enumerate() {
        canvas.panel(NAMES_WIDTH + index as f64 * PANEL_WIDTH, bottom, results);
    }
    for (index, (_, colour, label)) in BARS.into_iter().enumerate() {
        let (x, y) = (NAMES_WIDTH + index as f64 * 150.0, height - 24.0);
        canvas.bar([x, y], [22.0, BAR_HEIGHT], colour);
        canvas.text(x + 28.0, y + 10.0, r#"font-size="12""#, label);
    }
    canvas.0 + "</svg>\n"
}
