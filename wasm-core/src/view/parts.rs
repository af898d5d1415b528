//! Cuts a long page into parts.

use super::excerpt::{Excerpt, ExcerptKind, PART_CHARS};
use super::lines::{Line, Zone};
use super::text;

/// How much of the first part menus may take on a page that needs several.
const MENU_CHARS: usize = 3000;

#[derive(Debug, Default)]
pub struct Parts {
    title: String,
    bodies: Vec<String>,
}

fn length(line: &str) -> usize {
    line.encode_utf16().count() + 1
}

impl Parts {
    pub fn of_page(title: &str, lines: &[Line]) -> Self {
        if lines.iter().map(|line| length(&line.text)).sum::<usize>() <= PART_CHARS {
            return Self::of_text(title, lines.iter().map(|line| line.text.as_str()));
        }
        let is_outside_main = |line: &Line| matches!(line.zone, Zone::Text | Zone::Bar);
        let is_title = |line: &Line| is_outside_main(line) && line.text.starts_with("# ");
        let main = lines.iter().position(|line| line.zone == Zone::Main).or_else(|| lines.iter().position(is_title));
        let (mut front, mut back) = (Vec::new(), Vec::new());
        let (mut front_chars, mut menu_chars) = (0, 0);
        for (index, line) in lines.iter().enumerate() {
            let is_menu = line.zone == Zone::Menu || (is_outside_main(line) && Some(index) < main);
            if is_menu {
                menu_chars += length(&line.text);
            }
            if is_menu && menu_chars > MENU_CHARS && front_chars < PART_CHARS {
                if back.is_empty() {
                    front.push("(the menu goes on at the end of the page)");
                    back.push("(the rest of the menu)");
                }
                back.push(&line.text);
            } else {
                front_chars += length(&line.text);
                front.push(&line.text);
            }
        }
        Self::of_text(title, front.into_iter().chain(back))
    }

    pub fn of_text<'a>(title: &str, lines: impl Iterator<Item = &'a str>) -> Self {
        let (mut bodies, mut body, mut chars) = (Vec::new(), Vec::new(), 0);
        for line in lines.flat_map(|line| text::chunks(line, PART_CHARS - 1).chain(line.is_empty().then_some(""))) {
            if chars + length(line) > PART_CHARS {
                bodies.push(std::mem::take(&mut body).join("\n"));
                chars = 0;
            }
            chars += length(line);
            body.push(line);
        }
        bodies.push(body.join("\n"));
        Self { title: title.to_owned(), bodies }
    }

    /// Each body fits in a reply.
    pub fn of_bodies(title: &str, bodies: Vec<String>) -> Self {
        Self { title: title.to_owned(), bodies }
    }

    pub fn count(&self) -> usize {
        self.bodies.len()
    }

    /// Part `number`, from 1.
    pub fn get(&self, number: usize) -> Option<Excerpt> {
        let body = self.bodies.get(number.checked_sub(1)?)?;
        let count = self.count();
        let kind = if count > 1 { ExcerptKind::Part { number, count } } else { ExcerptKind::Whole };
        Some(Excerpt { title: self.title.clone(), kind, body: body.clone() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_menu_leaves_the_main_content_in_the_first_part_and_nothing_is_lost() {
        let mut lines: Vec<_> = (0..3000).map(|n| Line::new(format!("menu item {n}"), Zone::Menu)).collect();
        lines.push(Line::new("the article", Zone::Main));
        let parts = Parts::of_page("", &lines);
        assert!(parts.bodies[0].contains("the article"));
        assert!(parts.bodies.iter().all(|body| body.len() <= PART_CHARS));
        assert_eq!(parts.bodies.join("\n").matches("menu item").count(), 3000);
    }
}
