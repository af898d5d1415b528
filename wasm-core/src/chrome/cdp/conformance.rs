//! Checks each command and event against the protocol's own definition, from npm's `devtools-protocol`.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use super::{auth, commands, events, input};
use crate::chrome::described::{Declared, Schema};

const PACKAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../node_modules/devtools-protocol/json");

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Sent,
    Received,
}

struct Protocol {
    /// By `Domain.name`.
    items: BTreeMap<String, Value>,
    faults: Vec<String>,
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

impl Protocol {
    fn load() -> Self {
        let mut items = BTreeMap::new();
        for file in ["browser_protocol.json", "js_protocol.json"] {
            let text = fs::read_to_string(format!("{PACKAGE}/{file}")).expect("`npm ci` installs the protocol");
            let definition: Value = serde_json::from_str(&text).unwrap();
            for domain in list(&definition["domains"]) {
                for (kind, key) in [("commands", "name"), ("events", "name"), ("types", "id")] {
                    for item in list(&domain[kind]) {
                        let (domain, name) = (domain["domain"].as_str().unwrap(), item[key].as_str().unwrap());
                        items.insert(format!("{kind} {domain}.{name}"), item.clone());
                    }
                }
            }
        }
        Self { items, faults: Vec::new() }
    }

    /// `part` is `parameters` or `returns`.
    fn check(&mut self, kind: &str, name: &str, part: &str, ours: &Schema, direction: Direction) {
        let Some(item) = self.items.get(&format!("{kind} {name}")) else {
            return self.faults.push(format!("{name} does not exist"));
        };
        let theirs = json!({"type": "object", "properties": list(&item[part])});
        self.compare(name, name.split('.').next().unwrap(), &ours.0, &theirs, direction);
    }

    fn compare(&mut self, path: &str, domain: &str, ours: &Value, theirs: &Value, direction: Direction) {
        if let Some(reference) = theirs["$ref"].as_str() {
            let (domain, name) = reference.split_once('.').unwrap_or((domain, reference));
            let theirs = self.items[&format!("types {domain}.{name}")].clone();
            return self.compare(path, domain, ours, &theirs, direction);
        }
        for choice in list(&ours["oneOf"]).iter().chain(list(&ours["anyOf"])) {
            self.compare(path, domain, choice, theirs, direction);
        }
        let our_type = list(&ours["type"]).first().unwrap_or(&ours["type"]);
        // A whole number is a number too.
        let narrower =
            if direction == Direction::Sent { (our_type, &theirs["type"]) } else { (&theirs["type"], our_type) };
        let fits = *our_type == theirs["type"] || (narrower.0 == "integer" && narrower.1 == "number");
        if !fits && !our_type.is_null() && our_type != "null" {
            self.faults.push(format!("{path} is {our_type}, not {}", theirs["type"]));
        }
        for value in list(&ours["enum"]).iter().chain(ours.get("const")) {
            let is_catch_all = direction == Direction::Received && (value == "other" || value == "Other");
            if !value.is_null() && !is_catch_all && !list(&theirs["enum"]).contains(value) {
                self.faults.push(format!("{path} can't be {value}"));
            }
        }
        if ours["items"].is_object() {
            self.compare(path, domain, &ours["items"], &theirs["items"], direction);
        }
        // The protocol leaves the fields of some objects open, such as a request's headers.
        if our_type == "object" && theirs["properties"].is_array() {
            self.compare_fields(path, domain, ours, list(&theirs["properties"]), direction);
        }
    }

    fn compare_fields(&mut self, path: &str, domain: &str, ours: &Value, theirs: &[Value], direction: Direction) {
        for (name, field) in ours["properties"].as_object().into_iter().flatten() {
            let path = format!("{path}.{name}");
            let Some(their_field) = theirs.iter().find(|their_field| their_field["name"] == *name) else {
                self.faults.push(format!("{path} does not exist"));
                continue;
            };
            let is_required = list(&ours["required"]).contains(&json!(name));
            if direction == Direction::Received && is_required && their_field["optional"] == true {
                self.faults.push(format!("{path} may be missing"));
            }
            self.compare(&path, domain, field, their_field, direction);
        }
        for field in theirs.iter().filter(|field| direction == Direction::Sent && field["optional"] != true) {
            let name = field["name"].as_str().unwrap();
            if ours["properties"].get(name).is_none() {
                self.faults.push(format!("{path}.{name} must be sent"));
            }
        }
    }
}

fn all_commands() -> Vec<Declared<Schema>> {
    use super::{console, emulation, network, printing, webmcp};
    let modules = [
        commands::declared,
        input::declared,
        auth::declared,
        emulation::declared,
        console::declared,
        network::declared,
        printing::declared,
        webmcp::declared,
    ];
    modules.into_iter().flat_map(|declared| declared()).collect()
}

#[test]
fn every_command_and_event_is_as_the_protocol_defines_it() {
    let mut protocol = Protocol::load();
    for command in all_commands() {
        protocol.check("commands", command.name, "parameters", &command.params, Direction::Sent);
        protocol.check("commands", command.name, "returns", &command.output, Direction::Received);
    }
    for (name, schema) in events::declared() {
        protocol.check("events", name, "parameters", &schema, Direction::Received);
    }
    assert_eq!(protocol.faults, Vec::<String>::new());
}

#[test]
fn the_check_finds_each_kind_of_mistake() {
    let mut protocol = Protocol::load();
    let fields = json!({"uri": {}, "referrer": {"type": "integer"}, "transitionType": {"enum": ["lnk"]}});
    let sent = Schema(json!({"type": "object", "properties": fields}));
    protocol.check("commands", "Page.navigat", "parameters", &sent, Direction::Sent);
    protocol.check("commands", "Page.navigate", "parameters", &sent, Direction::Sent);
    let received = Schema(json!({"type": "object", "properties": {"errorText": {}}, "required": ["errorText"]}));
    protocol.check("commands", "Page.navigate", "returns", &received, Direction::Received);
    let expected = [
        "Page.navigat does not exist",
        "Page.navigate.uri does not exist",
        r#"Page.navigate.referrer is "integer", not "string""#,
        r#"Page.navigate.transitionType can't be "lnk""#,
        "Page.navigate.url must be sent",
        "Page.navigate.errorText may be missing",
    ];
    assert_eq!(protocol.faults, expected);
}

#[test]
fn input_and_navigation_need_a_permit() {
    let changes_pages = ["Input.", "Page.navigate", "Page.reload", "Page.stopLoading"];
    for command in all_commands() {
        assert!(
            command.needs_permit || !changes_pages.iter().any(|start| command.name.starts_with(start)),
            "{}",
            command.name
        );
    }
}
