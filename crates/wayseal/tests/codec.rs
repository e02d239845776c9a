//! The OER codec beside `rasn-its`, and on the encodings that other codecs have got wrong.

use proptest::collection::vec;
use proptest::option::of;
use proptest::prelude::*;
use wayseal::Time;
use wayseal::wire::*;
use wayseal_testkit::{
    Curve, Draft, NOW, Pki, RForm, asn, encode, end_entity_type, group, permission, place, seeded,
};

fn bytes(len: std::ops::Range<usize>) -> impl Strategy<Value = Vec<u8>> {
    vec(any::<u8>(), len)
}

fn psid() -> impl Strategy<Value = u32> {
    (any::<u32>(), 0..32).prop_map(|(value, shift)| value >> shift)
}

fn location() -> impl Strategy<Value = asn::TwoDLocation> {
    (-90.0..90.0, -179.9..180.0).prop_map(|(latitude, longitude)| place(latitude, longitude))
}

fn region() -> impl Strategy<Value = asn::GeographicRegion> {
    use asn::{GeographicRegion::*, IdentifiedRegion as Named};
    let rectangle = (location(), location())
        .prop_map(|(north_west, south_east)| asn::RectangularRegion { north_west, south_east });
    let named = (any::<u16>(), bytes(0..3), 0..3).prop_map(|(country, parts, kind)| {
        let country_only = asn::UnCountryId(country);
        let subregions = |&region: &u8| asn::RegionAndSubregions {
            region,
            subregions: asn::SequenceOfUint16(vec![country]),
        };
        match kind {
            0 => Named::CountryOnly(country_only),
            1 => Named::CountryAndRegions(asn::CountryAndRegions {
                country_only,
                regions: asn::SequenceOfUint8(parts),
            }),
            _ => Named::CountryAndSubregions(asn::CountryAndSubregions {
                country_only,
                region_and_subregions: asn::SequenceOfRegionAndSubregions(
                    parts.iter().map(subregions).collect(),
                ),
            }),
        }
    });
    prop_oneof![
        (location(), any::<u16>())
            .prop_map(|(center, radius)| CircularRegion(asn::CircularRegion { center, radius })),
        vec(rectangle, 0..3)
            .prop_map(|all| RectangularRegion(asn::SequenceOfRectangularRegion(all))),
        vec(location(), 3..6).prop_map(|all| PolygonalRegion(asn::PolygonalRegion(all))),
        vec(named, 0..3).prop_map(|all| IdentifiedRegion(asn::SequenceOfIdentifiedRegion(all))),
    ]
}

fn permission_group() -> impl Strategy<Value = asn::PsidGroupPermissions> {
    let range = prop_oneof![
        Just(asn::SspRange::All(())),
        vec(bytes(0..4), 0..3)
            .prop_map(|all| asn::SspRange::Opaque(all.into_iter().map(Into::into).collect())),
        (bytes(1..33), bytes(1..33)).prop_map(|(value, mask)| {
            asn::SspRange::BitmapSspRange(asn::BitmapSspRange {
                ssp_value: value.into(),
                ssp_bitmask: mask.into(),
            })
        }),
    ];
    let length = || prop_oneof![-1..3i64, any::<i64>()];
    (of(vec((psid(), of(range)), 0..3)), length(), length(), 1..4u8).prop_map(
        |(listed, min, range, types)| asn::PsidGroupPermissions {
            ee_type: end_entity_type(types << 6),
            ..group(listed, min, range)
        },
    )
}

fn draft() -> impl Strategy<Value = Draft> {
    let ssp = prop_oneof![
        bytes(0..150).prop_map(|it| asn::ServiceSpecificPermissions::Opaque(it.into())),
        bytes(0..32)
            .prop_map(|it| asn::ServiceSpecificPermissions::BitmapSsp(asn::BitmapSsp(it.into()))),
    ];
    let id = prop_oneof![
        Just(asn::CertificateId::None(())),
        "\\PC{0,40}".prop_map(|name| asn::CertificateId::Name(asn::Hostname(name))),
        bytes(1..65).prop_map(|id| asn::CertificateId::BinaryId(id.into())),
        any::<(u16, [u8; 9], bool)>().prop_map(|(i, value, in_group)| {
            asn::CertificateId::LinkageData(asn::LinkageData {
                i_cert: asn::IValue(i),
                linkage_value: asn::LinkageValue(value.into()),
                group_linkage_value: in_group.then(|| asn::GroupLinkageValue {
                    j_value: [1; 4].into(),
                    value: value.into(),
                }),
            })
        }),
    ];
    use asn::Duration::*;
    let duration = (0..7usize, any::<u16>()).prop_map(|(unit, count)| {
        [Microseconds, Milliseconds, Seconds, Minutes, Hours, SixtyHours, Years][unit](count)
    });
    let permissions = vec((psid(), of(ssp)).prop_map(|(psid, ssp)| permission(psid, ssp)), 0..4);
    (
        id,
        duration,
        of(region()),
        permissions,
        of(vec(permission_group(), 0..3)),
        any::<(u16, Option<u8>, bool)>(),
    )
        .prop_map(
            |(id, duration, region, permissions, groups, (series, assurance, rollover))| {
                let mut draft = Draft::end_entity("unit", &[])
                    .valid(series.into(), duration)
                    .permitting(permissions);
                let fields = &mut draft.fields;
                fields.id = id;
                fields.region = region;
                fields.crl_series = asn::CrlSeries(series);
                fields.cert_issue_permissions = groups.map(asn::SequenceOfPsidGroupPermissions);
                fields.assurance_level =
                    assurance.map(|level| asn::SubjectAssurance([level].into()));
                fields.can_request_rollover = rollover.then_some(());
                draft
            },
        )
}

fn signed_message() -> impl Strategy<Value = Vec<u8>> {
    let curve = prop::sample::select(vec![
        Curve::NistP256,
        Curve::NistP256,
        Curve::BrainpoolP256,
        Curve::NistP384,
    ]);
    let form = prop::sample::select(vec![RForm::XOnly, RForm::Compressed, RForm::Uncompressed]);
    let header = (
        psid(),
        any::<[Option<u64>; 2]>(),
        of(location()),
        any::<Option<[u8; 3]>>(),
        of(vec(any::<[u8; 3]>(), 0..3)),
    );
    (draft(), curve, form, bytes(0..300), header, 0..4).prop_map(
        |(draft, curve, form, payload, header, shape)| {
            let (psid, [generated, expiry], location, request, inline) = header;
            let root = Draft::authority("root").on(curve).self_signed();
            let sender = if shape == 0 && !curve.is_384() {
                root.issue_implicit(draft)
            } else {
                root.issue(draft.on(curve))
            };
            let mut message = location
                .into_iter()
                .fold(sender.message(psid, 0), |it, place| it.at(place))
                .payload(&payload)
                .r(form);
            let header = &mut message.header;
            header.generation_time = generated.map(asn::Time64);
            header.expiry_time = expiry.map(asn::Time64);
            header.p2pcd_learning_request = request.map(|id| asn::HashedId3(id.into()));
            header.inline_p2pcd_request = inline.map(|ids| {
                asn::SequenceOfHashedId3(
                    ids.into_iter().map(|id| asn::HashedId3(id.into())).collect(),
                )
            });
            // rasn garbles an extension inside an extension, so this one stays on a 256-bit curve.
            header.requested_certificate =
                (shape == 1).then(|| rasn::coer::decode(&Pki::default().ca.bytes).unwrap());
            match shape {
                2 => message.by_digest(),
                3 => message.with_chain(&[&sender, &root]),
                _ => message,
            }
            .sign()
        },
    )
}

fn same_position(ours: Position, theirs: &asn::TwoDLocation) -> bool {
    [ours.latitude.to_be_bytes(), ours.longitude.to_be_bytes()].concat() == encode(theirs)
}

fn same_region(ours: Region, theirs: &asn::GeographicRegion) -> bool {
    use asn::GeographicRegion::*;
    match (ours, theirs) {
        (Region::Circle { centre, radius_metres }, CircularRegion(it)) => {
            same_position(centre, &it.center) && radius_metres == it.radius
        }
        (Region::Rectangles(all), RectangularRegion(it)) => {
            let same = |(a, b): (Rectangle, &asn::RectangularRegion)| {
                same_position(a.north_west, &b.north_west)
                    && same_position(a.south_east, &b.south_east)
            };
            all.len() == it.len() && all.iter().zip(it.iter()).all(same)
        }
        (Region::Polygon(all), PolygonalRegion(it)) => {
            all.len() == it.len() && all.iter().zip(it.iter()).all(|(a, b)| same_position(a, b))
        }
        (Region::Identified(all), IdentifiedRegion(it)) => all.len() == it.len(),
        _ => false,
    }
}

fn rebuilt_group(ours: PermissionGroup) -> asn::PsidGroupPermissions {
    let range = |range| match range {
        SspRange::Opaque(all) => {
            asn::SspRange::Opaque(all.iter().map(|it| it.to_vec().into()).collect())
        }
        SspRange::Bitmap { value, mask } => asn::SspRange::BitmapSspRange(asn::BitmapSspRange {
            ssp_value: value.to_vec().into(),
            ssp_bitmask: mask.to_vec().into(),
        }),
        _ => asn::SspRange::All(()),
    };
    let listed = ours
        .listed
        .map(|listed| listed.iter().map(|it| (it.psid, Some(range(it.range)))).collect());
    let ee_type = end_entity_type(
        u8::from(ours.end_entities.app) << 7 | u8::from(ours.end_entities.enrol) << 6,
    );
    asn::PsidGroupPermissions {
        ee_type,
        ..group(listed, ours.min_chain_length, ours.chain_length_range)
    }
}

fn assert_same_certificate(ours: &Certificate, theirs: &asn::CertificateBase) {
    let fields = &theirs.to_be_signed;
    assert_eq!(ours.is_implicit(), theirs.r#type == asn::CertificateType::Implicit);
    assert_eq!(ours.signature().is_some(), theirs.signature.is_some());
    assert_eq!((ours.craca_id(), ours.crl_series()), (*fields.craca_id.0, fields.crl_series.0));
    assert_eq!(ours.assurance_level(), fields.assurance_level.as_ref().map(|level| level[0]));
    match (ours.subject(), &fields.id) {
        (CertificateId::None, asn::CertificateId::None(())) => {}
        (CertificateId::Name(name), asn::CertificateId::Name(it)) => assert_eq!(name, it.0),
        (CertificateId::Binary(id), asn::CertificateId::BinaryId(it)) => assert_eq!(id, &it[..]),
        (CertificateId::Linkage { i, value, group }, asn::CertificateId::LinkageData(it)) => {
            assert_eq!(
                (i, value, group.is_some()),
                (it.i_cert.0, *it.linkage_value.0, it.group_linkage_value.is_some())
            );
        }
        other => panic!("{other:?}"),
    }
    use asn::Duration::*;
    let micros = match fields.validity_period.duration {
        Microseconds(count) => u64::from(count),
        Milliseconds(count) => u64::from(count) * 1000,
        Seconds(count) => u64::from(count) * 1_000_000,
        Minutes(count) => u64::from(count) * 60 * 1_000_000,
        Hours(count) => u64::from(count) * 3600 * 1_000_000,
        SixtyHours(count) => u64::from(count) * 60 * 3600 * 1_000_000,
        Years(count) => u64::from(count) * 31_556_952 * 1_000_000,
    };
    let start = u64::from(fields.validity_period.start.0) * 1_000_000;
    assert_eq!(
        ours.validity(),
        Validity { start: Time::from_time64(start), end: Time::from_time64(start + micros) }
    );
    assert_eq!(ours.region().is_some(), fields.region.is_some());
    assert!(
        ours.region()
            .zip(fields.region.as_ref())
            .is_none_or(|(ours, theirs)| same_region(ours, theirs))
    );

    let ssp = |ssp| match ssp {
        Ssp::Opaque(it) => asn::ServiceSpecificPermissions::Opaque(it.to_vec().into()),
        _ => {
            asn::ServiceSpecificPermissions::BitmapSsp(asn::BitmapSsp(ssp.bytes().to_vec().into()))
        }
    };
    let permissions: Vec<_> =
        ours.app_permissions().iter().map(|it| permission(it.psid, it.ssp.map(ssp))).collect();
    assert_eq!(permissions, fields.app_permissions.clone().map_or(vec![], |it| it.0));
    let mut groups = fields.cert_issue_permissions.clone().map_or(vec![], |it| it.0);
    for group in &mut groups {
        // We keep neither the unassigned bits, nor the difference between no range and `all`.
        group.ee_type = end_entity_type(group.ee_type.0.as_raw_slice()[0] & 0xc0);
        if let asn::SubjectPermissions::Explicit(entries) = &mut group.subject_permissions {
            entries
                .iter_mut()
                .for_each(|entry| _ = entry.ssp_range.get_or_insert(asn::SspRange::All(())));
        }
    }
    assert_eq!(ours.issue_permissions().iter().map(rebuilt_group).collect::<Vec<_>>(), groups);
}

fn assert_same(ours: &SignedData, theirs: &asn::SignedData) {
    let header = &ours.header;
    let their_header = &theirs.tbs_data.header_info;
    let time = |time: &Option<asn::Time64>| time.as_ref().map(|it| Time::from_time64(it.0));
    assert_eq!(asn::Psid(header.psid.into()), their_header.psid);
    assert_eq!(
        [header.generation_time, header.expiry_time],
        [&their_header.generation_time, &their_header.expiry_time].map(time)
    );
    let location = |it: Location| {
        [
            &it.position.latitude.to_be_bytes()[..],
            &it.position.longitude.to_be_bytes(),
            &it.elevation.to_be_bytes(),
        ]
        .concat()
    };
    assert_eq!(
        header.generation_location.map(location),
        their_header.generation_location.as_ref().map(encode)
    );
    assert_eq!(
        header.p2pcd_learning_request,
        their_header.p2pcd_learning_request.as_ref().map(|it| *it.0)
    );
    let requests =
        their_header.inline_p2pcd_request.iter().flat_map(|all| all.iter().map(|it| *it.0));
    assert!(header.inline_requests.iter().eq(requests));
    assert_eq!(
        header.requested_certificate.is_some(),
        their_header.requested_certificate.is_some()
    );
    if let Some(asn::Ieee1609Dot2Content::UnsecuredData(data)) =
        theirs.tbs_data.payload.data.as_ref().map(|it| &it.content)
    {
        assert_eq!(ours.payload, Payload::Data(data));
    }
    let signature = encode(&theirs.signature);
    assert!(signature.ends_with(ours.signature.value.s));
    assert!(
        signature
            .windows(ours.signature.curve.field_len())
            .any(|it| it == ours.signature.value.r.x())
    );
    match (ours.signer, &theirs.signer) {
        (Signer::Digest(id), asn::SignerIdentifier::Digest(it)) => assert_eq!(id.0, *it.0),
        (Signer::SelfSigned, asn::SignerIdentifier::SelfSigned(())) => {}
        (Signer::Certificates(chain), asn::SignerIdentifier::Certificate(it)) => {
            assert_eq!(chain.len(), it.len());
            chain
                .iter()
                .zip(it.iter())
                .for_each(|(ours, theirs)| assert_same_certificate(&ours, theirs));
        }
        other => panic!("{other:?}"),
    }
}

fn both(bytes: &[u8]) -> Option<(SignedData<'_>, Box<asn::SignedData>)> {
    let Content::Signed(ours) = Spdu::parse(bytes).ok()?.content else { return None };
    let theirs = rasn::coer::decode::<asn::Ieee1609Dot2Data>(bytes).ok()?.content;
    let asn::Ieee1609Dot2Content::SignedData(theirs) = theirs else { panic!("{theirs:?}") };
    Some((ours, theirs))
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn we_read_what_rasn_writes(message in signed_message(), padding in bytes(0..5)) {
        let padded = [&message[..], &padding].concat();
        prop_assert_eq!(Spdu::parse(&padded).unwrap().bytes, &message);
        let (ours, theirs) = both(&message).unwrap();
        assert_same(&ours, &theirs);
        prop_assert_eq!(ours.to_be_signed, encode(&theirs.tbs_data));
        if let (Signer::Certificates(chain), asn::SignerIdentifier::Certificate(it)) = (ours.signer, &theirs.signer) {
            prop_assert!(chain.iter().map(|it| it.as_bytes().to_vec()).eq(it.iter().map(encode)));
        }
        for len in 0..message.len() {
            prop_assert_eq!(Spdu::parse(&message[..len]).map_err(|error| error.fault), Err(DecodeFault::CutShort));
        }
    }

    #[test]
    fn damaged_messages_that_both_accept_mean_the_same(
        message in signed_message(),
        changes in vec((any::<prop::sample::Index>(), prop_oneof![Just(1u8), Just(0x80), any::<u8>()]), 60),
    ) {
        for (index, difference) in changes {
            let mut damaged = message.clone();
            *index.get_mut(&mut damaged) ^= difference;
            if let Some((ours, theirs)) = both(&damaged) {
                assert_same(&ours, &theirs);
            }
        }
    }
}

fn parse(hex: &str) -> Result<Option<Vec<u8>>, DecodeFault> {
    let bytes = hex::decode(hex.replace(' ', "")).unwrap();
    let content = Spdu::parse(&bytes).map_err(|error| error.fault)?.content;
    Ok(if let Content::Unsecured(data) = content { Some(data.to_vec()) } else { None })
}

fn is_malformed(hex: &str) -> bool {
    matches!(parse(hex), Err(DecodeFault::Malformed(_)))
}

#[test]
fn lengths_have_one_encoding() {
    assert_eq!(parse("03 80 01 AA"), Ok(Some(vec![0xaa])));
    assert_eq!(parse("03 80 00"), Ok(Some(vec![])));
    assert_eq!(parse(&format!("03 80 81 80 {}", "AA".repeat(128))), Ok(Some(vec![0xaa; 128])));
    assert!(["03 80 81 01 AA", "03 80 82 00 01 AA", "03 80 80"].into_iter().all(is_malformed));
    assert_eq!(parse("03 80 89 FFFFFFFFFFFFFFFFFF AA"), Err(DecodeFault::CutShort));
}

fn signed(payload: &str, header: &str, signer: &str) -> String {
    format!("03 81 00 {payload} {header} {signer} 80 80 {}", "11".repeat(64))
}

#[test]
fn headers_and_signers_that_must_fail() {
    let with = |header, signer| signed("40 03 80 00", header, signer);
    assert_eq!(parse(&with("00 01 00", "82")), Ok(None));
    for header in [
        "00 02 00 20",
        "00 00",
        "01 01 20",
        "10 01 20 7FFFFFFF 00000000 0000",
        "80 01 20 02 04 00",
        "80 01 20 02 04 81 00",
    ] {
        assert!(is_malformed(&with(header, "82")), "{header}");
    }
    assert!(
        ["81 00", "81 01 00", "02"].iter().all(|signer| is_malformed(&with("00 01 20", signer)))
    );
    for signer in ["81 09 FFFFFFFFFFFFFFFFFF", "81 01 09", "83 00"] {
        assert!(
            matches!(parse(&with("00 01 20", signer)), Err(DecodeFault::Unsupported(_))),
            "{signer}"
        );
    }
    assert!(
        ["41 03 80 00", "00"]
            .iter()
            .all(|payload| is_malformed(&signed(payload, "00 01 20", "82")))
    );
}

#[test]
fn extension_bitmaps_of_every_edition_are_read() {
    // The same inline request under bitmaps of 2, 4 and 12 bits, the last with an unknown extension.
    for extensions in
        ["02 06 80 05 0101AABBCC", "02 04 80 05 0101AABBCC", "03 04 8010 05 0101AABBCC 01 FF"]
    {
        assert_eq!(
            parse(&signed("40 03 80 00", &format!("80 01 20 {extensions}"), "82")),
            Ok(None)
        );
    }
}

#[test]
fn nesting_and_size_have_limits() {
    let nested = |depth| {
        (0..depth).fold("03 80 00".to_string(), |inner, _| {
            signed(&format!("40 {inner}"), "00 01 20", "82")
        })
    };
    assert_eq!(parse(&nested(MAX_NESTING)), Ok(None));
    assert!(matches!(parse(&nested(MAX_NESTING + 1)), Err(DecodeFault::Unsupported(_))));

    for count in [3000, 30_000] {
        let huge = Pki::default().ca.issue(Draft::end_entity("unit", &vec![32; count]));
        let fault = Spdu::parse(&huge.message(32, NOW).sign()).unwrap_err().fault;
        assert!(matches!(fault, DecodeFault::Unsupported(_)));
    }
}
