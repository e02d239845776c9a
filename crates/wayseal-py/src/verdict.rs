//! Verdicts as Python's strings. A new one fails to compile until `_verdicts.py` has it.

const PYTHON_TYPES: &str = include_str!("../python/wayseal/_verdicts.py");

/// Any verdict that `Rejected` can carry.
pub(crate) enum AnyVerdict {
    Message(wayseal::Verdict),
    Scheme(wayseal_pairing::Verdict),
    /// An authority has turned a request down.
    Refused,
}

impl AnyVerdict {
    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::Message(verdict) => verdict.name(),
            Self::Scheme(verdict) => verdict.name(),
            Self::Refused => "refused",
        }
    }
}

impl From<wayseal::Verdict> for AnyVerdict {
    fn from(verdict: wayseal::Verdict) -> Self {
        Self::Message(verdict)
    }
}

impl From<wayseal_pairing::Verdict> for AnyVerdict {
    fn from(verdict: wayseal_pairing::Verdict) -> Self {
        Self::Scheme(verdict)
    }
}

/// What follows `start`, if `text` begins with it.
const fn after<'a>(text: &'a [u8], start: &str) -> Option<&'a [u8]> {
    let mut text = text;
    let mut start = start.as_bytes();
    while let ([own, text_rest @ ..], [other, start_rest @ ..]) = (text, start) {
        if *own != *other {
            return None;
        }
        text = text_rest;
        start = start_rest;
    }
    if start.is_empty() { Some(text) } else { None }
}

/// Whether the type that follows `opening` in the Python file lists `name`.
const fn is_listed(opening: &str, name: &str) -> bool {
    let mut text = PYTHON_TYPES.as_bytes();
    let mut is_inside = false;
    while let [first, rest @ ..] = text {
        is_inside = (is_inside && *first != b']') || after(text, opening).is_some();
        if is_inside && *first == b'"' && matches!(after(rest, name), Some([b'"', ..])) {
            return true;
        }
        text = rest;
    }
    false
}

macro_rules! assert_python_lists {
    ($opening:literal, $all:expr) => {
        const _: () = {
            let mut rest = $all;
            while let [verdict, later @ ..] = rest {
                assert!(is_listed($opening, verdict.name()), "add the verdict to _verdicts.py");
                rest = later;
            }
            assert!(!is_listed($opening, AnyVerdict::Refused.name()));
        };
    };
}

assert_python_lists!("\nVerdict =", wayseal::Verdict::ALL);
assert_python_lists!("\nSchemeVerdict =", wayseal_pairing::Verdict::ALL);
