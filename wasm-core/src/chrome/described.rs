//! Describes the boundary's types, for the tests that check them against CDP and write them out for JavaScript.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;
use ts_rs::{Config, TS, TypeVisitor};

pub struct Declared<D> {
    pub name: &'static str,
    pub needs_permit: bool,
    pub params: D,
    pub output: D,
}

/// A JSON Schema with no references in it.
pub struct Schema(pub Value);

impl Schema {
    pub fn of<T: JsonSchema>() -> Self {
        let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
        Self(settings.into_generator().into_root_schema_for::<T>().to_value())
    }
}

pub struct TypeScript {
    pub name: String,
    /// Of this type and of each that it names.
    pub declarations: BTreeMap<String, String>,
}

impl TypeScript {
    pub fn of<T: TS + 'static>() -> Self {
        let mut described = Self { name: T::name(&config()), declarations: BTreeMap::new() };
        described.visit::<T>();
        described
    }
}

fn config() -> Config {
    Config::new().with_large_int("number")
}

impl TypeVisitor for TypeScript {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        // Only a type of our own has a declaration.
        if T::output_path().is_some() {
            let declaration = format!("{}export {}", T::docs().unwrap_or_default(), T::decl(&config()));
            if let Some(known) = self.declarations.insert(T::ident(&config()), declaration.clone()) {
                assert_eq!(known, declaration, "two types have one name");
                return;
            }
        }
        T::visit_dependencies(self);
    }
}
