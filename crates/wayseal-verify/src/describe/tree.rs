//! Shows a JSON value as indented text, so that the text and the JSON say the same.

use std::io::{self, Write};

use serde_json::{Map, Value};

use crate::text::printable;

/// Writes the fields that are present, one on each line.
pub fn write_tree(out: &mut impl Write, fields: &Map<String, Value>) -> io::Result<()> {
    write(out, fields, 0)
}

fn write(out: &mut impl Write, fields: &Map<String, Value>, indent: usize) -> io::Result<()> {
    for (key, value) in fields {
        let label = format!("{:indent$}{}:", "", key.replace('_', " "));
        match value {
            Value::Null => {}
            Value::Array(items) if items.is_empty() => {}
            Value::Object(inner) if !is_short(value) => {
                writeln!(out, "{label}")?;
                write(out, inner, indent + 2)?;
            }
            Value::Array(items) if !items.iter().all(is_scalar) => {
                writeln!(out, "{label}")?;
                for (number, item) in (1..).zip(items) {
                    match item {
                        Value::Object(inner) if !is_short(item) => {
                            writeln!(out, "{:indent$}  {number}.", "")?;
                            write(out, inner, indent + 4)?;
                        }
                        _ => writeln!(out, "{:indent$}  - {}", "", inline(item))?,
                    }
                }
            }
            _ => writeln!(out, "{label} {}", inline(value))?,
        }
    }
    Ok(())
}

fn is_scalar(value: &Value) -> bool {
    !value.is_array() && !value.is_object()
}

fn is_short(value: &Value) -> bool {
    value.as_object().is_some_and(|fields| fields.len() <= 4 && fields.values().all(is_scalar))
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(text) if text.is_empty() => "(empty)".into(),
        Value::String(text) => printable(text).to_string(),
        Value::Array(items) => items.iter().map(inline).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => {
            let present = fields.iter().filter(|(_, value)| !value.is_null());
            present
                .map(|(key, value)| format!("{} {}", key.replace('_', " "), inline(value)))
                .collect::<Vec<_>>()
                .join(", ")
        }
        _ => value.to_string(),
    }
}
