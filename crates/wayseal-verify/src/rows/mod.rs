//! Rows: records of any kind, seen as named values, and written in one way.

mod digits;
mod format;
mod value;

use std::convert::Infallible;

pub use format::{Column, RowFormat, Style};
pub use value::Value;

/// A record that can be written as a row. [`fields!`](crate::fields) implements it.
pub trait Row {
    /// The names of its fields, in order.
    const FIELDS: &[&str];

    /// Calls `visit` with the name and the value of each field, in order.
    fn for_each_field<E>(
        &self,
        visit: impl FnMut(&'static str, Value) -> Result<(), E>,
    ) -> Result<(), E>;

    /// One field as text that is safe on a terminal. An unknown or absent one is empty.
    fn field_text(&self, field: &str) -> String {
        let mut text = String::new();
        let Ok(()) = self.for_each_field::<Infallible>(|name, value| {
            if name == field {
                text = value.to_string();
            }
            Ok(())
        });
        text
    }

    /// Its latitude and longitude, if it belongs on a map.
    fn point(&self) -> Option<(f64, f64)> {
        None
    }

    /// Its cell in a column of a table: by default, the field of that name.
    fn cell(&self, column: &str, _with_payload: bool) -> String {
        self.field_text(column)
    }
}

/// Implements [`Row`] from a list of fields, each with an expression that converts into a [`Value`].
#[macro_export]
macro_rules! fields {
    ($row:ty, |$this:ident| { $($name:ident: $value:expr,)* } $($method:item)*) => {
        impl $crate::Row for $row {
            const FIELDS: &'static [&'static str] = &[$(stringify!($name)),*];

            #[inline]
            fn for_each_field<E>(
                &self,
                mut visit: impl FnMut(&'static str, $crate::Value) -> ::core::result::Result<(), E>,
            ) -> ::core::result::Result<(), E> {
                let $this = self;
                $(visit(stringify!($name), $value.into())?;)*
                Ok(())
            }

            $($method)*
        }
    };
}
