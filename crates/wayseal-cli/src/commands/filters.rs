//! The values of the options that choose frames.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use wayseal::{HashedId8, Verdict};
use wayseal_verify::findings::Finding;

fn parse_name<T: Copy>(text: &str, all: &[T], name: fn(T) -> &'static str) -> Result<T> {
    let found = all.iter().copied().find(|&it| name(it).eq_ignore_ascii_case(text.trim()));
    found.with_context(|| {
        format!("it is one of {}", Vec::from_iter(all.iter().map(|&it| name(it))).join(", "))
    })
}

pub(super) fn parse_verdict(text: &str) -> Result<Verdict> {
    parse_name(text, Verdict::ALL, Verdict::name)
}

pub(super) fn parse_finding(text: &str) -> Result<Finding> {
    parse_name(text, Finding::ALL, Finding::name)
}

pub(super) fn parse_signer(text: &str) -> Result<HashedId8> {
    let digits = text.trim().trim_start_matches("0x").replace(':', "");
    hex::FromHex::from_hex(digits).map(HashedId8).ok().context("a HashedId8 has 16 hex digits")
}

pub(super) fn parse_items(text: &str) -> Result<RangeInclusive<u64>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let [first, last] = [first, last]
        .map(|it| it.trim().parse().context("it is a number or a range, such as 7 or 10-20"));
    let range = first?..=last?;
    ensure!(!range.is_empty() && *range.start() > 0, "items count upwards from 1");
    Ok(range)
}
