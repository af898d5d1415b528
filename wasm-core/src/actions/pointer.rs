//! `click`, `hover`, `scroll` and `drag`.

use protocol::Reply;
use protocol::action::{Button, Direction};
use protocol::keys::Modifier;
use protocol::target::Target;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::page::Page;
use crate::page::hands::{Hands, Risk};
use crate::page::locate::{Element, Point, Purpose};
use crate::{Outcome, text};

const DRAG_STEPS: u32 = 10;

pub async fn click(page: &Page, target: &Target, button: Button, count: u8, modifiers: &[Modifier]) -> Outcome<Reply> {
    let element = page.locate(target).await?;
    let hands = page.begin(Some(&element), Risk::Click).await?;
    hands.click(&element, button, count, modifiers).await?;
    let how = match (button, count) {
        (Button::Right, _) => "right-",
        (Button::Middle, _) => "middle-",
        (_, 2) => "double-",
        (_, 3) => "triple-",
        _ => "",
    };
    hands.finish(format!("{how}clicked {element}")).await
}

pub async fn hover(page: &Page, target: &Target) -> Outcome<Reply> {
    let element = page.locate(target).await?;
    let hands = page.begin(Some(&element), Risk::None).await?;
    let point = hands.aim(&element, Purpose::Point).await?;
    hands.touch()?;
    hands.delivered(hands.send_mouse("mouseMoved", point, json!({}))).await?;
    hands.finish(format!("hovered over {element}")).await
}

#[derive(Deserialize)]
struct Scrolled {
    moved: bool,
    percent: f64,
}

pub async fn scroll(page: &Page, direction: Direction, target: Option<&Target>) -> Outcome<Reply> {
    let element = match target {
        Some(target) => Some(page.locate(target).await?),
        None => None,
    };
    let hands = page.begin(element.as_ref(), Risk::None).await?;
    hands.touch()?;
    let whole = json!({"direction": direction});
    let scrolled: Option<Scrolled> = match &element {
        None => page.ask_main("scroll", whole).await?,
        Some(element) => match page.inside(element).await? {
            Some(frame) => page.try_ask(&frame, "scroll", whole).await.map_err(|miss| miss.about(element))?,
            None => page.ask(element, "scroll", json!({"direction": direction, "ref": element.number()})).await?,
        },
    };
    let word = json!(direction);
    let way = format!(
        "{}{}",
        if matches!(direction, Direction::Top | Direction::Bottom) { "to the " } else { "" },
        text(&word)
    );
    let headline = match scrolled {
        Some(Scrolled { moved: true, percent }) => format!("scrolled {way}, to {percent}%"),
        Some(Scrolled { percent, .. }) => format!("could not scroll {way}: already at {percent}%"),
        None => format!("could not scroll {way}: all of it is in view"),
    };
    hands.finish(headline).await
}

pub async fn drag(page: &Page, from: &Target, to: &Target) -> Outcome<Reply> {
    let (source, destination) = (page.locate(from).await?, page.locate(to).await?);
    let hands = page.begin(Some(&source), Risk::Click).await?;
    let mut end = hands.aim(&destination, Purpose::Point).await?;
    let start = hands.aim(&source, Purpose::Point).await?;
    // Otherwise the system would take over an HTML drag, and wait for a real mouse.
    hands.cdp("Input.setInterceptDrags", json!({"enabled": true})).await?;
    hands.touch()?;
    {
        let mut session = hands.tab.session.borrow_mut();
        (session.button_down, session.dragged) = (Some((start.x, start.y)), None);
    }
    drop(hands.send_mouse("mouseMoved", start, json!({})));
    hands.delivered(hands.send_mouse("mousePressed", start, held(1))).await?;
    let nudged = Point {
        x: start.x + 6.0_f64.copysign(end.x - start.x),
        y: start.y + 6.0_f64.copysign(end.y - start.y),
        ..start
    };
    move_held(&hands, nudged).await?;
    if start.scrolled {
        end = middle_of(&hands, &destination, end).await?;
    }
    // The last step is made twice: many libraries learn of a drop target only on a move within it.
    for step in (1..=DRAG_STEPS).chain([DRAG_STEPS]) {
        let between = |from: f64, to: f64| from + (to - from) * f64::from(step) / f64::from(DRAG_STEPS);
        move_held(&hands, Point { x: between(nudged.x, end.x), y: between(nudged.y, end.y), ..end }).await?;
    }
    hands.touch()?;
    let dragged = hands.tab.session.borrow_mut().dragged.take();
    if let Some(data) = dragged {
        for kind in ["dragEnter", "dragOver", "drop"] {
            hands.touch()?;
            hands
                .delivered(hands.send(
                    None,
                    "Input.dispatchDragEvent",
                    json!({"type": kind, "x": end.x, "y": end.y, "data": data}),
                ))
                .await?;
        }
    }
    hands.tab.session.borrow_mut().button_down = None;
    let released = hands.send_mouse("mouseReleased", end, held(0));
    drop(hands.send(None, "Input.setInterceptDrags", json!({"enabled": false})));
    hands.delivered(released).await?;
    hands.finish(format!("dragged {source} to {destination}")).await
}

fn held(buttons: u8) -> Value {
    json!({"button": "left", "buttons": buttons, "clickCount": 1, "force": 0.5})
}

async fn move_held(hands: &Hands<'_>, point: Point) -> Outcome<()> {
    hands.touch()?;
    if hands.tab.session.borrow().dragged.is_some() {
        return Ok(());
    }
    hands.delivered(hands.send_mouse("mouseMoved", point, json!({"button": "left", "buttons": 1, "force": 0.5}))).await
}

/// Without a hit test, since what is being dragged may lie on top.
async fn middle_of(page: &Page, element: &Element, before: Point) -> Outcome<Point> {
    if element.pinned.is_some() {
        return Ok(before);
    }
    // Near an edge, a held button would scroll the page on.
    let [left, top, right, bottom] = page.bounds(element, "center").await?;
    Ok(Point { x: left.midpoint(right), y: top.midpoint(bottom), ..before })
}
