//! The frame that all pages share.

use std::io;

use anyhow::Result;
use minijinja::{Environment, Value};

/// The templates' names end in `.html`, so every value is escaped unless it is marked as safe.
pub(crate) fn render(template: &str, values: Result<Value>) -> io::Result<String> {
    let render = |values| {
        let mut templates = Environment::new();
        templates.add_filter("grouped", grouped);
        templates.add_template("page.html", include_str!("page.html"))?;
        Ok(templates.render_named_str("report.html", template, values)?)
    };
    values.and_then(render).map_err(io::Error::other)
}

/// 1234567 as 1,234,567.
pub(crate) fn grouped(count: u64) -> String {
    if count < 1000 {
        count.to_string()
    } else {
        format!("{},{:03}", grouped(count / 1000), count % 1000)
    }
}
