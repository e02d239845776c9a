//! Times and decimals as ASCII. Every row has several, and `core::fmt` would take a tenth of a run.

use std::io::Write;

use jiff::Timestamp;
use jiff::tz::Offset;
use wayseal::Time;

/// The two digits of each number below `N`, which is the square of the radix.
const fn pairs<const N: usize>() -> [[u8; 2]; N] {
    let digits = b"0123456789abcdef";
    let mut pairs = [[0; 2]; N];
    let mut number = 0;
    while number < N {
        pairs[number] = [digits[number / N.isqrt()], digits[number % N.isqrt()]];
        number += 1;
    }
    pairs
}

#[inline(always)]
pub(super) fn hex_pair(byte: u8) -> [u8; 2] {
    static HEX: [[u8; 2]; 256] = pairs();
    HEX[usize::from(byte)]
}

/// `digits` has an even length.
#[inline(always)]
fn fill(digits: &mut [u8], mut number: u32) {
    static DECIMAL: [[u8; 2]; 100] = pairs();
    for pair in digits.as_chunks_mut().0.iter_mut().rev() {
        *pair = DECIMAL[number as usize % 100];
        number /= 100;
    }
}

/// As `{time:.6}` displays it.
pub(super) fn write_time(out: &mut Vec<u8>, time: Time) -> std::io::Result<()> {
    let civil =
        Timestamp::from_microsecond(time.to_unix_micros()).map(|it| Offset::UTC.to_datetime(it));
    let Some(civil) = civil.ok().filter(|it| it.year() >= 0) else {
        return write!(out, "{time:.6}");
    };
    let mut text = *b"0000-00-00T00:00:00.000000Z";
    fill(&mut text[..4], civil.year() as u32);
    fill(&mut text[5..7], civil.month() as u32);
    fill(&mut text[8..10], civil.day() as u32);
    fill(&mut text[11..13], civil.hour() as u32);
    fill(&mut text[14..16], civil.minute() as u32);
    fill(&mut text[17..19], civil.second() as u32);
    fill(&mut text[20..26], civil.subsec_nanosecond() as u32 / 1000);
    out.write_all(&text)
}

/// `units` of 10 to the power of minus `places`, which is from 1 to 9. Zeros at either end are left
/// out, but for one on each side of the point.
#[inline(always)]
pub(super) fn write_decimal(out: &mut Vec<u8>, units: i32, places: usize) {
    const DIGITS: usize = 10;
    let size = units.unsigned_abs();
    let mut digits = [0; 2 * DIGITS];
    fill(&mut digits[..DIGITS], size);
    let point = DIGITS - places.clamp(1, 9);
    let first = (DIGITS - 1 - size.max(1).ilog10() as usize).min(point - 1);
    let last = digits[..DIGITS].iter().rposition(|&it| it != b'0').unwrap_or(0).max(point);
    // Copying a fixed length and cutting it takes no call to `memcpy`.
    let append = |out: &mut Vec<u8>, from: usize, to: usize| {
        out.extend_from_slice(&digits[from..][..DIGITS]);
        out.truncate(out.len() - DIGITS + (to - from));
    };
    out.extend((units < 0).then_some(b'-'));
    append(out, first, point);
    out.push(b'.');
    append(out, point, last + 1);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_agree_with_their_display() {
        for micros in (0..64).flat_map(|bits| [i64::MAX >> bits, i64::MIN >> bits]) {
            let time = Time::from_unix_micros(micros);
            let mut out = Vec::new();
            write_time(&mut out, time).unwrap();
            assert_eq!(out, format!("{time:.6}").as_bytes());
        }
    }

    #[test]
    fn decimals_have_no_needless_zero() {
        for (units, places, text) in [
            (0, 2, "0.0"),
            (-837_400_000, 7, "-83.74"),
            (-5, 7, "-0.0000005"),
            (1000, 2, "10.0"),
            (i32::MIN, 4, "-214748.3648"),
        ] {
            let mut out = Vec::new();
            write_decimal(&mut out, units, places);
            assert_eq!(out, text.as_bytes());
        }
    }
}
