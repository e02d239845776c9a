use wayseal::{CertificateFault, Verdict, Warning};
use wayseal_testkit::asn::{self, GeographicRegion, IdentifiedRegion};
use wayseal_testkit::{Draft, NOW, place};

use crate::{at, fault_of, receiver_with, small};

pub(crate) fn circle(latitude: f64, longitude: f64, radius: u16) -> GeographicRegion {
    GeographicRegion::CircularRegion(asn::CircularRegion {
        center: place(latitude, longitude),
        radius,
    })
}

/// Each is north, west, south, east.
fn rectangles(sides: &[[f64; 4]]) -> GeographicRegion {
    let rectangle = |&[n, w, s, e]: &[f64; 4]| asn::RectangularRegion {
        north_west: place(n, w),
        south_east: place(s, e),
    };
    GeographicRegion::RectangularRegion(asn::SequenceOfRectangularRegion(
        sides.iter().map(rectangle).collect(),
    ))
}

fn polygon(corners: &[(f64, f64)]) -> GeographicRegion {
    GeographicRegion::PolygonalRegion(asn::PolygonalRegion(
        corners.iter().map(|&(lat, lon)| place(lat, lon)).collect(),
    ))
}

pub(crate) fn named(country: u16, regions: Option<&[u8]>) -> GeographicRegion {
    let country_only = asn::UnCountryId(country);
    GeographicRegion::IdentifiedRegion(asn::SequenceOfIdentifiedRegion(vec![match regions {
        None => IdentifiedRegion::CountryOnly(country_only),
        Some(regions) => IdentifiedRegion::CountryAndRegions(asn::CountryAndRegions {
            country_only,
            regions: asn::SequenceOfUint8(regions.to_vec()),
        }),
    }]))
}

/// A square with a notch cut into its northern side.
fn notched() -> GeographicRegion {
    polygon(&[(48.0, 11.0), (48.0, 12.0), (49.0, 12.0), (48.4, 11.5), (49.0, 11.0)])
}

#[test]
fn places_inside_and_outside() {
    let across_date_line = || rectangles(&[[10.0, 170.0, -10.0, -170.0]]);
    for (region, latitude, longitude, inside) in [
        // On WGS 84, a degree is 110,574 m north and 111,319 m east at the equator, and 55,800 m east at 60°.
        (circle(0.0, 0.0, 11_058), 0.1, 0.0, true),
        (circle(0.0, 0.0, 11_056), 0.1, 0.0, false),
        (circle(0.0, 179.95, 11_133), 0.0, -179.95, true),
        (circle(0.0, 179.95, 11_130), 0.0, -179.95, false),
        (circle(60.0, 0.0, 5_581), 60.0, 0.1, true),
        (circle(60.0, 0.0, 5_578), 60.0, 0.1, false),
        (across_date_line(), 0.0, 180.0, true),
        (across_date_line(), -10.0, -170.0, true),
        (across_date_line(), 0.0, 0.0, false),
        (across_date_line(), 10.000_000_1, 175.0, false),
        (notched(), 48.2, 11.5, true),
        (notched(), 48.0, 11.0, true),
        (notched(), 48.8, 11.5, false),
        (notched(), -48.2, -168.5, false),
    ] {
        // The region is inherited from the root.
        let root = Draft::authority("root").within(region.clone()).self_signed();
        let message = root
            .issue(Draft::end_entity("unit", &[37]))
            .message(37, NOW)
            .at(place(latitude, longitude))
            .sign();
        let report = receiver_with(small(), &[&root]).verify(at(NOW, &message));
        let expected = if inside { Verdict::Valid } else { Verdict::OutsideRegion };
        assert_eq!(report.verdict(), expected, "{latitude} {longitude} in {region:?}");
        assert!(report.warnings().is_empty());
    }
}

#[test]
fn a_region_that_cannot_be_checked_gives_a_warning() {
    let unknown = place(90.000_000_1, 180.000_000_1);
    for (region, location) in [
        (circle(0.0, 0.0, 5), None),
        (circle(0.0, 0.0, 5), Some(unknown)),
        (named(65_535, None), Some(place(0.0, 0.0))),
        (named(276, Some(&[2])), Some(place(48.14, 11.58))),
    ] {
        let root = Draft::authority("root").self_signed();
        let sender = root.issue(Draft::end_entity("unit", &[131]).within(region));
        let message = location
            .into_iter()
            .fold(sender.message(131, NOW), |message, location| message.at(location))
            .sign();
        let report = receiver_with(small(), &[&root]).verify(at(NOW, &message));
        assert_eq!(
            (report.verdict(), report.warnings().iter().collect()),
            (Verdict::Valid, vec![Warning::RegionUnchecked])
        );
    }
}

#[test]
fn a_childs_region_lies_inside_its_issuers() {
    let two_halves = || rectangles(&[[10.0, 170.0, 0.0, 180.0], [10.0, 180.0, 0.0, -170.0]]);
    let frame = || {
        rectangles(&[
            [3.0, 0.0, 2.0, 3.0],
            [1.0, 0.0, 0.0, 3.0],
            [3.0, 0.0, 0.0, 1.0],
            [3.0, 2.0, 0.0, 3.0],
        ])
    };
    for (outer, inner, inside) in [
        (circle(0.0, 0.0, 20_000), circle(0.1, 0.0, 8_900), true),
        (circle(0.0, 0.0, 20_000), circle(0.1, 0.0, 9_000), false),
        (circle(0.0, 0.0, 20_000), rectangles(&[[0.1, -0.1, -0.1, 0.1]]), true),
        (circle(0.0, 0.0, 15_000), rectangles(&[[0.1, -0.1, -0.1, 0.1]]), false),
        (rectangles(&[[0.1, -0.2, -0.1, 0.2]]), circle(0.0, 0.0, 11_050), true),
        (rectangles(&[[0.1, -0.2, -0.1, 0.2]]), circle(0.0, 0.0, 11_065), false),
        (two_halves(), rectangles(&[[5.0, 175.0, 0.0, -175.0]]), true),
        (two_halves(), rectangles(&[[5.0, -175.0, 0.0, 175.0]]), false),
        (frame(), rectangles(&[[3.0, 0.0, 2.5, 3.0]]), true),
        (frame(), rectangles(&[[2.5, 0.5, 0.5, 2.5]]), false),
        (notched(), polygon(&[(48.0, 11.0), (48.0, 12.0), (48.3, 11.5)]), true),
        (notched(), polygon(&[(48.1, 11.5), (48.8, 11.05), (48.8, 11.95)]), false),
        (named(840, None), named(840, Some(&[6])), true),
        (named(840, Some(&[6, 8])), named(840, Some(&[8])), true),
        (named(840, Some(&[6])), named(840, Some(&[6, 8])), false),
        (named(840, Some(&[6])), named(840, None), false),
        (named(840, None), named(124, None), false),
        (named(840, None), circle(0.0, 0.0, 5), true),
    ] {
        let root = Draft::authority("root").within(outer.clone()).self_signed();
        let ca = root.issue(Draft::authority("without a region"));
        let fault = fault_of(
            &[&root, &ca, &ca.issue(Draft::end_entity("unit", &[32]).within(inner.clone()))],
            32,
        );
        assert_eq!(
            fault,
            (!inside).then_some(CertificateFault::ExceedsRegion),
            "{inner:?} in {outer:?}"
        );
    }
}
