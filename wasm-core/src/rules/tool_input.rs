//! Checks a tool's input against the top level of its schema, since Chrome checks nothing.

use serde_json::{Map, Value};

use crate::step::tools::InputFault;

pub fn check(schema: &Value, input: &Map<String, Value>) -> Result<(), InputFault> {
    let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if let Some(missing) = required.find(|name| !input.contains_key(*name)) {
        return Err(InputFault::Missing(missing.to_owned()));
    }
    for (name, value) in input {
        let (wanted, fits) = match schema["properties"][name]["type"].as_str() {
            Some("string") => ("text", value.is_string()),
            Some("integer") => ("a whole number", value.as_f64().is_some_and(|number| number.fract() == 0.0)),
            Some("number") => ("a number", value.is_number()),
            Some("boolean") => ("true or false", value.is_boolean()),
            Some("array") => ("a list", value.is_array()),
            Some("object") => ("an object", value.is_object()),
            _ => continue,
        };
        if !fits {
            return Err(InputFault::WrongType { name: name.clone(), wanted });
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_is_required_must_be_there_with_its_type() {
        let schema = json!({"required": ["item"], "properties": {"item": {"type": "integer"}}});
        let checked = |input: Value| check(&schema, input.as_object().unwrap());
        assert_eq!(checked(json!({"item": 7, "other": 1})), Ok(()));
        assert_eq!(checked(json!({})), Err(InputFault::Missing("item".into())));
        assert!(matches!(checked(json!({"item": "7"})), Err(InputFault::WrongType { .. })));
    }
}
