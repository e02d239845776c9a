//! Records as Python's tuples. `wayseal_verify` says which fields they have.

use std::borrow::Cow;
use std::convert::Infallible;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyString, PyTuple};
use wayseal_verify::{Record, Row, Value};

/// The fields that a row has, in order. A test compares `wayseal.Row` with them.
#[pyfunction]
pub(crate) fn row_fields() -> Vec<&'static str> {
    Record::FIELDS.into()
}

/// A value that owns its text, so that it can be made without the GIL.
#[derive(PartialEq)]
enum Cell {
    Null,
    Flag(bool),
    Integer(u64),
    Real(f64),
    Name(&'static str),
    Text(String),
    Location(f64, f64),
    Words(Vec<Cow<'static, str>>),
}

impl Cell {
    fn new(value: Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Flag(flag) => Self::Flag(flag),
            Value::Integer(number) => Self::Integer(number),
            Value::Real(number) => Self::Real(number),
            Value::Decimal(units, places) => {
                Self::Real(f64::from(units) / 10f64.powi(places as i32))
            }
            Value::Address(address) => Self::Text(address.to_string()),
            Value::Name(name) => Self::Name(name),
            Value::Own(words) => Self::Text(words.to_string()),
            Value::Text(text) => Self::Text(text.into()),
            Value::Time(time) => Self::Text(format!("{time:.6}")),
            Value::Hex(bytes) | Value::Bits(bytes) => Self::Text(hex::encode(bytes)),
            Value::Location((latitude, longitude)) => Self::Location(latitude, longitude),
            Value::Names(for_each) => {
                let mut names = Vec::new();
                for_each(&mut |name| names.push(name.into()));
                Self::Words(names)
            }
            Value::Words(words) => Self::Words(words),
        }
    }

    fn is_immutable(&self) -> bool {
        !matches!(self, Self::Location(..) | Self::Words(_))
    }

    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        match self {
            Self::Null => Ok(py.None().into_bound(py)),
            Self::Flag(flag) => flag.into_bound_py_any(py),
            Self::Integer(number) => number.into_bound_py_any(py),
            Self::Real(number) => number.into_bound_py_any(py),
            Self::Name(name) => Ok(PyString::intern(py, name).into_any()),
            Self::Text(text) => text.into_bound_py_any(py),
            Self::Location(north, east) => {
                [("latitude", north), ("longitude", east)].into_py_dict(py).map(Bound::into_any)
            }
            Self::Words(words) => words.into_bound_py_any(py),
        }
    }
}

/// The cells of some rows, one row after another.
#[derive(Default)]
pub(crate) struct Rows(Vec<Cell>);

impl Rows {
    pub(crate) fn push(&mut self, record: &Record, with_payload: bool) {
        let Ok(()) = record.for_each_field::<Infallible>(|name, value| {
            self.0.push(if with_payload || name != "payload" {
                Cell::new(value)
            } else {
                Cell::Null
            });
            Ok(())
        });
    }

    /// A value that repeats the one above it, such as the file's name, shares its object.
    pub(crate) fn tuples<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyTuple>>> {
        let mut above = vec![(&Cell::Null, py.None().into_bound(py)); Record::FIELDS.len()];
        let tuple = |row| {
            for ((last, object), cell) in above.iter_mut().zip::<&[Cell]>(row) {
                if !cell.is_immutable() || cell != *last {
                    *object = cell.to_python(py)?;
                    *last = cell;
                }
            }
            PyTuple::new(py, above.iter().map(|(_, object)| object))
        };
        self.0.chunks(Record::FIELDS.len()).map(tuple).collect()
    }
}
