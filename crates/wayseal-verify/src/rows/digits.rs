//! Times and decimals as ASCII. Every row has several, and `core::fmt` would take a tenth of a run.

use std::io::Write;

use jiff::Timestamp;
use jiff::tz::Offset;
use wayseal::Time;

fn fill(digits: &mut [u8], mut number: u32) {
    for digit in digits.iter_mut().rev() {
        *digit = b'0' + (number % 10) as u8;
        number /= 10;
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
pub(super) fn write_decimal(out: &mut Vec<u8>, units: i32, places: usize) {
    let mut digits = [0; 10];
    fill(&mut digits, units.unsigned_abs());
    let point = digits.len() - places.clamp(1, 9);
    let first = digits[..point].iter().position(|&it| it != b'0').unwrap_or(point - 1);
    let last = digits.iter().rposition(|&it| it != b'0').unwrap_or(0).max(point);
    out.extend((units < 0).then_some(b'-'));
    out.extend_from_slice(&digits[first..point]);
    out.push(b'.');
    out.extend_from_slice(&digits[point..=last]);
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
