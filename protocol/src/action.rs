//! Everything an agent can ask for. The doc comments here are the descriptions that agents read.
//!
//! A verb's `extend` attribute tells the catalog the rest: its `positional` arguments and `aliases` on the command line,
//! an `example` of its arguments for its help, the `hint` for MCP clients, and its `surface`. That is `tools` unless it
//! says `code` or `both`, as it does for what a script can't do, such as answering a dialog. A rare verb is `unlisted`:
//! models learn of it from `do`, so that the list of tools stays short.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::address::Address;
use crate::emulation::Emulation;
use crate::flow_request::FlowRequest;
use crate::keys::{Keys, Modifier};
use crate::pass::WantedPass;
use crate::request_number::RequestNumber;
use crate::table::Format;
use crate::target::Target;

pub const MAX_BATCH_STEPS: usize = 100;
pub const MAX_TIMEOUT_SECONDS: f64 = 86_400.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "do", rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    /// Run steps in order, up to the first failure, and see briefly where they led. Prefer this: send all that you can foresee in one call, naming targets as you expect to see them. A wrong guess does nothing, and gets the nearest names.
    #[schemars(extend("positional" = ["steps"]))]
    Do {
        /// One on each line: any verb as a shell command, such as:
        /// open shop.example
        /// type Search "tea kettle" --submit
        /// click "in=Steel kettle >> Add"
        /// select Country France
        /// press "Tab Tab Enter"
        /// snapshot --find Total
        /// Also: emulate --size 375x667 --mobile, pdf (saves one), tool [NAME JSON] (a page's WebMCP tools), secrets (lists them)
        #[schemars(extend("lines" = true))]
        steps: String,
    },
    /// Go to an address and see the page, in a background tab if you have none.
    #[schemars(extend("positional" = ["url"], "hint" = "additive"))]
    #[schemars(extend("example" = {"url": "shop.example/cart"}))]
    Open {
        url: Address,
        /// Use a new tab
        #[serde(default)]
        new: bool,
        /// Name for the new tab
        name: Option<String>,
        /// Browser profile
        profile: Option<String>,
        /// Hide it from other agents
        #[serde(default)]
        private: bool,
    },
    /// The page as text, with a ref (e12) on each control.
    #[schemars(extend("hint" = "reads", "aliases" = ["state"]))]
    #[schemars(extend("example" = {"find": "Total"}))]
    Snapshot {
        /// Only rows, cards or sections with this text
        find: Option<String>,
        /// Only inside this target
        within: Option<Target>,
        /// Part of a long page, from 1
        part: Option<u32>,
        /// The whole page, however long
        #[serde(default)]
        #[schemars(extend("cli_only" = true))]
        all: bool,
    },
    /// The main content as Markdown, with links.
    #[schemars(extend("hint" = "reads"))]
    Read { part: Option<u32> },
    /// Click, and see what changed.
    #[schemars(extend("positional" = ["target"]))]
    #[schemars(extend("example" = {"target": "in=Steel kettle >> Add"}))]
    Click {
        /// A name (Save), in=ROW TEXT >> NAME, a ref (e12), a screenshot point (310,240), css=… or role=button[name="Save"]
        target: Target,
        button: Option<Button>,
        /// 2 for a double click
        count: Option<u8>,
        /// Alt, Control, Meta, Shift
        #[serde(default)]
        modifiers: Vec<Modifier>,
    },
    /// Replace a field's content, and read it back.
    #[schemars(extend("positional" = ["target", "text"], "aliases" = ["input"]))]
    #[schemars(extend("example" = {"target": "Search", "text": "tea kettle", "submit": true}))]
    Type {
        target: Target,
        #[serde(default)]
        text: Option<String>,
        /// A stored password or one-time code, by name
        #[serde(default, skip_serializing_if = "Option::is_none")]
        secret: Option<String>,
        /// Then press Enter
        #[serde(default)]
        submit: bool,
        /// Keep the content
        #[serde(default)]
        append: bool,
    },
    /// Choose options of a list, by label or value.
    #[schemars(extend("positional" = ["target", "values"]))]
    #[schemars(extend("example" = {"target": "Country", "values": ["France"]}))]
    Select { target: Target, values: Vec<String> },
    /// Turn a checkbox, radio button or switch on.
    #[schemars(extend("positional" = ["target"]))]
    #[schemars(extend("example" = {"target": "Gift wrap"}))]
    Check {
        target: Target,
        /// Turn it off
        #[serde(default)]
        off: bool,
    },
    /// Press keys.
    #[schemars(extend("positional" = ["keys"], "aliases" = ["keys"]))]
    #[schemars(extend("example" = {"keys": "ArrowDown Enter"}))]
    Press {
        /// Such as Control+a, or several: ArrowDown Enter
        keys: Keys,
        /// Focus this first
        target: Option<Target>,
    },
    /// Move the pointer over a target.
    #[schemars(extend("positional" = ["target"], "hint" = "additive"))]
    #[schemars(extend("example" = {"target": "Account"}))]
    Hover { target: Target },
    /// Scroll the page, or the box that holds target.
    #[schemars(extend("positional" = ["direction"], "hint" = "additive"))]
    #[schemars(extend("example" = {"direction": "down"}))]
    Scroll { direction: Direction, target: Option<Target> },
    /// Drag one target onto another.
    #[schemars(extend("positional" = ["from", "to"]))]
    #[schemars(extend("example" = {"from": "Buy milk", "to": "Done"}))]
    Drag {
        from: Target,
        to: Target,
        /// Seconds before moving
        #[serde(default, skip_serializing_if = "Option::is_none")]
        hold: Option<f64>,
    },
    /// Give files to an input, its button or a drop zone.
    #[schemars(extend("positional" = ["target", "files"]))]
    #[schemars(extend("example" = {"target": "Photo", "files": ["me.jpg"]}))]
    Upload {
        target: Target,
        /// Paths
        files: Vec<String>,
    },
    /// Go back or forward, or reload.
    #[schemars(extend("positional" = ["go"], "hint" = "additive"))]
    #[schemars(extend("example" = {"go": "back"}))]
    History { go: Go },
    /// Wait for the page. Rarely needed: actions wait for their effects.
    #[schemars(extend("hint" = "reads"))]
    #[schemars(extend("example" = {"text": "Order placed"}))]
    Wait {
        /// Text to appear
        text: Option<String>,
        /// Text to vanish
        gone: Option<String>,
        /// Part of the address
        url: Option<String>,
        /// Seconds
        timeout: Option<f64>,
    },
    /// Answer a confirm, prompt or leave-page dialog.
    #[schemars(extend("positional" = ["answer"], "surface" = "both"))]
    #[schemars(extend("example" = {"answer": "accept"}))]
    Dialog {
        answer: DialogAnswer,
        /// For a prompt
        text: Option<String>,
    },
    /// A picture of the viewport, or of target.
    #[schemars(extend("hint" = "reads", "aliases" = ["look"], "surface" = "both"))]
    Screenshot {
        #[schemars(extend("also_positional" = true))]
        target: Option<Target>,
        /// The whole page
        #[serde(default)]
        full: bool,
        /// Label controls with refs
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        refs: bool,
        /// Part of a tall page, from 1
        #[serde(default, skip_serializing_if = "Option::is_none")]
        part: Option<u32>,
    },
    /// The rows of a table, grid or list of cards.
    #[schemars(extend("positional" = ["target"], "hint" = "additive"))]
    #[schemars(extend("example" = {"target": "Orders", "next": "Next"}))]
    Table {
        target: Option<Target>,
        /// Scroll for more rows
        #[serde(default)]
        scroll: bool,
        /// Click this for more pages
        next: Option<Target>,
        max_rows: Option<u32>,
        format: Option<Format>,
        /// Continue the last call
        #[serde(default)]
        resume: bool,
        part: Option<u32>,
    },
    /// Recent console messages.
    #[schemars(extend("hint" = "reads"))]
    Console {
        find: Option<String>,
        /// This level and worse
        #[serde(default, skip_serializing_if = "Option::is_none")]
        level: Option<Level>,
        /// Since the page loaded
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        page: bool,
    },
    /// Recent requests, or one's headers and bodies.
    #[schemars(extend("hint" = "reads"))]
    Network {
        find: Option<String>,
        /// Such as r7
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(extend("also_positional" = true))]
        id: Option<RequestNumber>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        failed: bool,
        /// Since the page loaded
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        page: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        part: Option<u32>,
    },
    /// Show this tab as another device or place would, until reset. With no argument, say what is in effect.
    #[schemars(extend("hint" = "additive", "surface" = "both", "unlisted" = true))]
    #[schemars(extend("example" = {"size": "375x667"}))]
    Emulate(Emulation),
    /// Save the page as a PDF, or the open PDF itself, to your downloads.
    #[schemars(extend("hint" = "additive", "surface" = "both", "unlisted" = true))]
    Pdf {},
    /// List the page's own WebMCP tools, or call one.
    #[schemars(extend("positional" = ["name", "input"], "unlisted" = true))]
    #[schemars(extend("example" = {"name": "add_to_cart", "input": "{\"item\": 7}"}))]
    Tool {
        name: Option<String>,
        /// A JSON object
        #[schemars(extend("json" = true))]
        input: Option<String>,
        /// Part of a long list, from 1
        part: Option<u32>,
    },
    /// Run JavaScript in the page, if allowed.
    #[schemars(extend("positional" = ["script"]))]
    #[schemars(extend("example" = {"script": "document.title"}))]
    Eval { script: String },
    /// As `do`, in JSON, with a whole view.
    #[schemars(extend("positional" = ["steps"]))]
    Batch {
        /// Such as {"do":"click","target":"Next"}
        #[schemars(with = "Vec<serde_json::Map<String, Value>>")]
        steps: Vec<Value>,
    },
    /// Save your steps since `open`, and run them again in one call.
    #[schemars(extend("positional" = ["command", "name", "params"], "surface" = "both"))]
    #[schemars(extend("example" = {"command": "run", "name": "reorder", "params": ["item=Steel kettle"]}))]
    Flow(Box<FlowRequest>),
    /// Run Playwright-style JavaScript with top-level await, if the owner allows it. Await every call: page.goto, click, fill, press, selectOption, waitForSelector, snapshot, content, url, title, locator, getByRole, getByText, getByLabel; on a locator also nth, first, count, textContent. Refs (e12) work as selectors. Return a value.
    #[schemars(extend("positional" = ["script"], "surface" = "code"))]
    #[schemars(extend("example" = {"script": "return page.title()"}))]
    Code { script: String },
    /// List tabs, with their drivers and queues.
    #[schemars(extend("hint" = "lists", "aliases" = ["ls"], "surface" = "both"))]
    Tabs {},
    /// Take a tab, or queue for it.
    #[schemars(extend("hint" = "arranges", "surface" = "both"))]
    Acquire {
        /// Until it is yours
        #[serde(default)]
        wait: bool,
        /// Seconds
        timeout: Option<f64>,
        /// Ask the owner for it
        #[serde(default)]
        reclaim: bool,
    },
    /// Let go of a tab when done, or leave its queue.
    #[schemars(extend("hint" = "arranges", "aliases" = ["unlock"], "surface" = "both"))]
    Release {
        /// Agent to pass it to
        to: Option<String>,
    },
    /// Give the tab to the owner for a login or CAPTCHA; then acquire with wait.
    #[schemars(extend("positional" = ["reason"], "hint" = "arranges", "aliases" = ["request-human"], "surface" = "both"))]
    #[schemars(extend("example" = {"reason": "Please log in"}))]
    Handoff { reason: String },
    /// Ask the owner to share one of their tabs.
    #[schemars(extend("positional" = ["reason"], "hint" = "arranges", "surface" = "both"))]
    #[schemars(extend("example" = {"reason": "To read the invoice that you have open"}))]
    Borrow { reason: String },
    /// Ask the owner to point at an element.
    #[schemars(extend("positional" = ["reason"], "hint" = "arranges", "surface" = "both"))]
    #[schemars(extend("example" = {"reason": "Which button do you mean?"}))]
    Pick { reason: String },
    /// Ask the owner once for all that a job needs, and be confined to it.
    #[schemars(extend("positional" = ["reason"], "hint" = "arranges", "surface" = "both"))]
    #[schemars(extend("example" = {"reason": "Reorder the toner", "read": ["wiki.example"], "act": ["shop.example"]}))]
    Pass(WantedPass),
    /// List the stored secrets that you may have filled in: names, kinds, user names and origins.
    #[schemars(extend("hint" = "lists", "surface" = "both", "unlisted" = true))]
    Secrets { profile: Option<String> },
    /// Close a tab.
    #[schemars(extend("surface" = "both"))]
    Close {},
    /// Keeps a lease from lapsing for as long as the call lasts; behind `tabwarden hold`.
    #[schemars(skip)]
    Hold {},
    /// What changed since the caller last looked; ends a batch whose last step showed nothing.
    #[schemars(skip)]
    Changes {},
    /// A script's question about the page.
    #[schemars(skip)]
    Query { what: Probe, target: Option<Target>, timeout: Option<f64> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Probe {
    Url,
    Title,
    Count,
    Text,
    Appearance,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
    Top,
    Bottom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Go {
    Back,
    Forward,
    Reload,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DialogAnswer {
    Accept,
    Dismiss,
}

/// How grave a console message is, the mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Debug,
    Log,
    Info,
    Warning,
    Error,
}

/// What an action does to a tab, which decides the gates that it meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Looks at the page, and takes no lease.
    Reads,
    /// Loads or scrolls; allowed under `read-only`.
    Moves,
    /// Gives the page input.
    Changes,
    /// Concerns who has the tab, not its page.
    Arranges,
}

impl Action {
    /// The verb and its effect. There is no wildcard, so a new verb must take its place before the gates.
    fn describe(&self) -> (&'static str, Effect) {
        use Effect::*;
        match self {
            Self::Open { .. } => ("open", Moves),
            Self::Snapshot { .. } | Self::Changes {} => ("snapshot", Reads),
            Self::Read { .. } => ("read", Reads),
            Self::Click { .. } => ("click", Changes),
            Self::Type { .. } => ("type", Changes),
            Self::Select { .. } => ("select", Changes),
            Self::Check { .. } => ("check", Changes),
            Self::Press { .. } => ("press", Changes),
            Self::Hover { .. } => ("hover", Changes),
            Self::Scroll { .. } => ("scroll", Moves),
            Self::Drag { .. } => ("drag", Changes),
            Self::Upload { .. } => ("upload", Changes),
            Self::History { .. } => ("history", Moves),
            Self::Wait { .. } => ("wait", Reads),
            Self::Dialog { answer: DialogAnswer::Dismiss, .. } => ("dialog", Moves),
            Self::Dialog { .. } => ("dialog", Changes),
            Self::Screenshot { .. } => ("screenshot", Reads),
            // It comes from the last reading.
            Self::Table { part: Some(2..), .. } => ("table", Reads),
            Self::Table { next: Some(_), .. } => ("table", Changes),
            Self::Table { scroll: true, .. } => ("table", Moves),
            Self::Table { .. } => ("table", Reads),
            Self::Emulate(wanted) if wanted.is_empty() => ("emulate", Reads),
            Self::Emulate(_) => ("emulate", Moves),
            Self::Pdf {} => ("pdf", Reads),
            Self::Tool { name: None, .. } => ("tool", Reads),
            // Whatever the page hints about it.
            Self::Tool { .. } => ("tool", Changes),
            Self::Console { .. } => ("console", Reads),
            Self::Network { .. } => ("network", Reads),
            Self::Eval { .. } => ("eval", Changes),
            Self::Do { .. } => ("do", Changes),
            Self::Batch { .. } => ("batch", Changes),
            Self::Flow(_) => ("flow", Changes),
            // Each of its calls meets the gates with its own effect.
            Self::Code { .. } => ("code", Arranges),
            Self::Query { .. } => ("query", Reads),
            Self::Tabs {} => ("tabs", Arranges),
            Self::Acquire { .. } => ("acquire", Arranges),
            Self::Release { .. } => ("release", Arranges),
            Self::Handoff { .. } => ("handoff", Arranges),
            Self::Borrow { .. } => ("borrow", Arranges),
            // The tab is the agent's while the owner points.
            Self::Pick { .. } => ("pick", Moves),
            Self::Pass(_) => ("pass", Arranges),
            Self::Secrets { .. } => ("secrets", Arranges),
            Self::Close {} => ("close", Arranges),
            Self::Hold {} => ("hold", Arranges),
        }
    }

    pub fn verb(&self) -> &'static str {
        self.describe().0
    }

    pub fn effect(&self) -> Effect {
        self.describe().1
    }

    /// Whether it is there to show the page.
    pub fn is_look(&self) -> bool {
        self.effect() == Effect::Reads && !matches!(self, Self::Wait { .. })
    }

    /// Whether it is there for what it gives back.
    pub fn has_result(&self) -> bool {
        self.is_look() || matches!(self, Self::Eval { .. } | Self::Code { .. } | Self::Table { .. } | Self::Tool { .. })
    }

    /// Whether a flow that runs under a pass gives its result.
    pub fn is_output(&self) -> bool {
        matches!(self, Self::Snapshot { .. } | Self::Read { .. } | Self::Table { .. } | Self::Pdf {})
    }

    /// The `timeout` argument, in milliseconds.
    pub fn timeout_ms(&self) -> Option<u64> {
        match self {
            Self::Wait { timeout, .. } | Self::Acquire { timeout, .. } | Self::Query { timeout, .. } => {
                timeout.map(|s| (s * 1000.0) as u64)
            }
            _ => None,
        }
    }
}
