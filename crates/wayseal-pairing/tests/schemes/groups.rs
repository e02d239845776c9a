use wayseal_pairing::curve::{Element, Point, Scalar};
use wayseal_pairing::group::{Group, Manager, Member, Record, Scheme, Signature, bbs04, linkable};
use wayseal_pairing::{Curve, Decode, Encode, Error, Name, bls};

use crate::{NOW, by_curve, flipped, rng, with};

on_both_curves!(
    bbs04_signatures,
    linkable_signatures,
    two_revocations_and_a_late_joiner,
    a_signature_from_the_entry_is_refused,
    joining_in_steps,
    the_judge_is_not_fooled,
    a_false_group_file_is_refused,
);

pub(crate) const SCHEMES: [Scheme; 2] = [Scheme::Bbs04, Scheme::Linkable];
/// The group's name, `oem`, and its epoch.
const HEADING: usize = 8;

pub(crate) fn name(text: &str) -> Name {
    text.parse().unwrap()
}

pub(crate) fn found<C: Curve>(scheme: Scheme) -> (Manager<C>, Vec<Member<C>>, Vec<Record<C>>) {
    let rng = &mut rng();
    let manager = Manager::found(&name("oem"), scheme, rng);
    let (members, records) =
        ["a", "b", "c"].map(|it| manager.enrol(&name(it), rng).unwrap()).into_iter().unzip();
    (manager, members, records)
}

fn each_field_matters<C: Curve, S: Encode + Decode>(signature: &S, is_valid: impl Fn(&S) -> bool) {
    let bytes = signature.to_bytes();
    assert!(is_valid(&S::from_bytes(&bytes).unwrap()));
    let points = (0..3).map(|i| with(&bytes, i * C::G1::LEN, C::G1::double));
    for changed in
        points.chain((3 * C::G1::LEN + 31..bytes.len()).step_by(32).map(|at| flipped(&bytes, at)))
    {
        assert!(!is_valid(&S::from_bytes(&changed).unwrap()));
    }
}

fn bbs04_signatures<C: Curve>() {
    let rng = &mut rng();
    let (public, issuer, opener) = bbs04::setup::<C>(&name("oem"), rng);
    let member = issuer.issue(&public, rng);
    let signature = member.sign(&public, &"m", rng);
    assert_eq!(signature.to_bytes().len(), by_curve::<C, _>(336, 288));
    each_field_matters::<C, _>(&signature, |it| public.verify(&"m", it).is_ok());
    assert_eq!(
        opener.open(&public, &"m", &signature).unwrap().to_bytes(),
        member.to_bytes()[..C::G1::LEN]
    );
    assert_eq!(opener.open(&public, &"n", &signature).err(), Some(Error::BadSignature));
    let outsider = bbs04::setup::<C>(&name("oem"), rng).1.issue(&public, rng);
    assert_eq!(
        public.verify(&"m", &outsider.sign(&public, &"m", rng)).err(),
        Some(Error::BadSignature)
    );
}

fn linkable_signatures<C: Curve>() {
    let rng = &mut rng();
    let (public, issuer, ..) = linkable::setup::<C>(&name("oem"), rng);
    let identity = bls::SecretKey::generate(rng);
    let invitation =
        found::<C>(Scheme::Linkable).0.invite(&name("a"), identity.public_key(), rng).unwrap();
    let (secret, request) = linkable::JoinSecret::request(&public, &invitation, &identity, rng);
    // Someone else has seen the invitation.
    let (_, stolen) =
        linkable::JoinSecret::request(&public, &invitation, &bls::SecretKey::generate(rng), rng);
    assert_eq!(
        issuer.admit(&public, &public, &stolen, rng).err(),
        Some(Error::BadProof("the join request"))
    );
    let member =
        secret.accept(&public, &issuer.admit(&public, &public, &request, rng).unwrap().0).unwrap();
    let signature = member.sign(&public, &"m", rng);
    assert_eq!(signature.to_bytes().len(), by_curve::<C, _>(304, 256));
    each_field_matters::<C, _>(&signature, |it| public.verify(&"m", it).is_ok());
    assert_eq!(public.verify(&"n", &signature).err(), Some(Error::BadSignature));
    // A wrong x, y or z. The wrong y is then also in D3.
    for secret in 0..3 {
        let wrong = flipped(&member.to_bytes(), C::G1::LEN + 32 * secret + 31);
        let signature = linkable::MemberKey::from_bytes(&wrong).unwrap().sign(&public, &"m", rng);
        assert_eq!(public.verify(&"m", &signature).err(), Some(Error::BadSignature));
    }
}

fn two_revocations_and_a_late_joiner<C: Curve>() {
    for scheme in SCHEMES {
        let (mut manager, mut members, mut records) = found::<C>(scheme);
        let rng = &mut rng();
        let first_file = manager.publish(NOW + 1);
        let first = Group::from_file(&first_file).unwrap();
        let early: Vec<_> =
            members.iter_mut().map(|it| it.sign(&first, &"m", rng).unwrap()).collect();
        assert!(early.iter().all(|it| first.verify(&"m", it, NOW).is_ok()));

        [0, 1, 0].into_iter().for_each(|index| manager.revoke(&records[index]).unwrap());
        let (late, record) = manager.enrol(&name("late"), rng).unwrap();
        members.push(late);
        records.push(record);
        let file = manager.publish(NOW + 1);
        let group = Group::from_file(&file).unwrap();
        assert_eq!(group.pin().epoch, 2);
        for revoked in &mut members[..2] {
            assert!(matches!(revoked.sign(&group, &"m", rng), Err(Error::Revoked(_))));
        }
        assert_eq!(
            group.verify(&"m", &early[0], NOW),
            Err(Error::OlderEpoch { found: 0, current: 2 })
        );
        let relabelled =
            Signature::from_bytes(&with(&early[0].to_bytes(), 32, |_: u32| 2)).unwrap();
        assert_eq!(group.verify(&"m", &relabelled, NOW), Err(Error::BadSignature));

        let [kept, late] = [2, 3].map(|index| members[index].sign(&group, &"m", rng).unwrap());
        assert_eq!([&kept, &late].map(|it| group.verify(&"m", it, NOW)), [Ok(()); 2]);
        assert_eq!(first.verify(&"m", &kept, NOW), Err(Error::NewerEpoch { found: 2, current: 0 }));
        for (signature, member) in
            [(&early[0], "a"), (&early[2], "c"), (&kept, "c"), (&late, "late")]
        {
            let opening = manager.open(&"m", signature, &records, rng).unwrap();
            assert_eq!(
                (opening.member.as_str(), opening.evidence.is_some()),
                (member, scheme == Scheme::Linkable)
            );
            for evidence in opening.evidence.iter() {
                assert_eq!(
                    group.judge(&"m", signature, evidence).unwrap().invitation().member,
                    opening.member
                );
            }
        }
        assert_eq!(manager.open(&"m", &late, &records[..3], rng).err(), Some(Error::Untraceable));
        let again = members[2].sign(&group, &"m", rng).unwrap();
        let links = [&again, &late].map(|other| manager.link([(&"m", &kept), (&"m", other)]).ok());
        assert_eq!(links, [true, false].map(|it| (scheme == Scheme::Linkable).then_some(it)));
        assert_eq!(
            manager.link([(&"m", &early[2]), (&"m", &kept)]),
            Err(Error::OlderEpoch { found: 0, current: 2 })
        );
        let refusal = match scheme {
            Scheme::Linkable => Error::BadSignature,
            _ => Error::Invalid("this needs a group of the scheme `linkable`"),
        };
        assert_eq!(manager.link([(&"m", &kept), (&"n", &kept)]), Err(refusal));
    }
}

/// Where the last of `count` entries starts in a group file.
fn last_entry<C: Curve>(file: &[u8], count: usize) -> usize {
    let start = 8 + C::G2::LEN + 12;
    start + (file.len() - start - C::G1::LEN) / count * (count - 1)
}

fn a_signature_from_the_entry_is_refused<C: Curve>() {
    for scheme in SCHEMES {
        let (mut manager, members, records) = found::<C>(scheme);
        let rng = &mut rng();
        let old_file = manager.publish(NOW + 1);
        manager.revoke(&records[0]).unwrap();
        let file = manager.publish(NOW + 1);
        let old = Group::<C>::from_file(&old_file).unwrap();
        let new = Group::from_file(&file).unwrap();

        // From public data alone: A is the new g, or the new g1 with y = z = 0.
        let (x, key) = file[last_entry::<C>(&file, 2)..].split_at(32);
        let (skipped, zeros) =
            if scheme == Scheme::Bbs04 { (0, 0) } else { (C::G1::LEN + C::G2::LEN, 64) };
        let a = &key[1 + HEADING + skipped..][..C::G1::LEN];
        let forged = [&members[1].to_bytes()[..37], a, x, &vec![0; zeros]].concat();
        let signature = Member::from_bytes(&forged).unwrap().sign(&old, &"m", rng).unwrap();
        assert_eq!(old.verify(&"m", &signature, NOW), Ok(()));
        assert_eq!(
            new.verify(&"m", &signature, NOW),
            Err(Error::OlderEpoch { found: 0, current: 1 })
        );
        assert_eq!(old.verify(&"m", &signature, NOW + 1), Err(Error::GroupExpired { ago: 0 }));
        if scheme == Scheme::Linkable {
            // With the y that an opening of another member shows: A = g1 - y·g2.
            let y = &members[1].to_bytes()[37 + C::G1::LEN + 32..][..32];
            let g2 = C::G1::decode(&mut &key[1 + HEADING + skipped + C::G1::LEN..]).unwrap();
            let a = with(a, 0, |g1: C::G1| g1 - g2 * Scalar::from_bytes(y).unwrap());
            let framing = [&forged[..37], &a, x, y, &[0; 32]].concat();
            let signature = Member::from_bytes(&framing).unwrap().sign(&old, &"m", rng).unwrap();
            assert_eq!(
                manager.open(&"m", &signature, &records, rng).err(),
                Some(Error::Untraceable)
            );
        }
        assert!(old.pin().admits(new.pin()).is_ok());
        assert_eq!(
            new.pin().admits(old.pin()).err(),
            Some(Error::OlderEpoch { found: 0, current: 1 })
        );
    }
}

fn joining_in_steps<C: Curve>() {
    let (mut manager, _, records) = found::<C>(Scheme::Linkable);
    let rng = &mut rng();
    let file = manager.publish(NOW + 1);
    let identity = bls::SecretKey::generate(rng);
    let invitation = manager.invite(&name("d"), identity.public_key(), rng).unwrap();
    let (secret, request) =
        Member::request(&Group::from_file(&file).unwrap(), &invitation, &identity, rng).unwrap();
    for changed in [
        flipped(&request.to_bytes(), 1),
        flipped(&request.to_bytes(), 2),
        with(&request.to_bytes(), 34 + C::G2::LEN, C::G1::double),
    ] {
        assert!(matches!(
            manager.admit(&Decode::from_bytes(&changed).unwrap(), rng),
            Err(Error::BadProof(_))
        ));
    }
    manager.revoke(&records[0]).unwrap();
    let (grant, record) = manager.admit(&request, rng).unwrap();
    manager.revoke(&records[1]).unwrap();
    let file = manager.publish(NOW + 1);
    let group = Group::from_file(&file).unwrap();
    assert!(
        Member::accept(
            &group,
            &Decode::from_bytes(&flipped(&secret.to_bytes(), 31)).unwrap(),
            &grant
        )
        .is_err()
    );
    let signature =
        Member::accept(&group, &secret, &grant).unwrap().sign(&group, &"m", rng).unwrap();
    let evidence = manager.open(&"m", &signature, &[record], rng).unwrap().evidence.unwrap();
    assert_eq!(
        group.judge(&"m", &signature, &evidence).unwrap().invitation().identity,
        identity.public_key()
    );
    assert_eq!(
        found::<C>(Scheme::Bbs04).0.invite(&name("d"), identity.public_key(), rng).err(),
        Some(Error::Invalid("this needs a group of the scheme `linkable`"))
    );
}

fn the_judge_is_not_fooled<C: Curve>() {
    let (manager, mut members, records) = found::<C>(Scheme::Linkable);
    let rng = &mut rng();
    let file = manager.publish(NOW + 1);
    let group = Group::from_file(&file).unwrap();
    let [by_a, by_b] = [0, 1].map(|index| members[index].sign(&group, &"m", rng).unwrap());
    let [of_a, of_b] = [&by_a, &by_b]
        .map(|it| manager.open(&"m", it, &records, rng).unwrap().evidence.unwrap().to_bytes());
    let judge = |evidence: &[u8]| {
        group.judge(&"m", &by_a, &Decode::from_bytes(evidence).unwrap()).map(drop)
    };
    let mask = of_a.len() - 64 - C::G1::LEN;
    assert_eq!(judge(&of_a), Ok(()));
    // The K that makes b's key fit a's signature, which only the proof stands against.
    let credential = |index: usize| C::G1::decode(&mut &members[index].to_bytes()[37..]).unwrap();
    let other_member = [&of_b[..mask], &of_a[mask..]].concat();
    let false_mask = with(&other_member, mask, |it: C::G1| it + credential(0) - credential(1));
    for evidence in [of_b, other_member, false_mask] {
        assert_eq!(judge(&evidence), Err(Error::BadProof("the opening")));
    }
    let renamed = flipped(&of_a, C::G1::LEN + 64 + 1);
    assert_eq!(judge(&renamed), Err(Error::BadProof("the join request")));
}

fn a_false_group_file_is_refused<C: Curve>() {
    for scheme in SCHEMES {
        let (mut manager, _, records) = found::<C>(scheme);
        let issuer = bls::SecretKey::<C>::decode(&mut &manager.to_bytes()[..]).unwrap();
        let signed_again = |file: Vec<u8>| {
            let body = &file[..file.len() - C::G1::LEN];
            Group::<C>::from_file(&[body, &issuer.sign(body).to_bytes()].concat()).map(drop)
        };
        let g1 = C::G1::LEN;
        let g2 = C::G2::LEN;
        let (hashed, all) = match scheme {
            Scheme::Bbs04 => (2, vec![0, g1, 2 * g1, 3 * g1]),
            _ => (4, (0..6).map(|i| i * g1 + if i > 0 { g2 } else { 0 }).collect()),
        };
        let file = manager.publish(NOW);
        assert_eq!(signed_again(file.clone()), Ok(()));
        assert_eq!(
            Group::<C>::from_file(&flipped(&file, 8 + g2 + 7)).err(),
            Some(Error::BadProof("the group file's signature"))
        );
        for offset in &all[..hashed] {
            let at = last_entry::<C>(&file, 1) + 33 + HEADING + offset;
            let chosen = with(&file, at, |_| C::G1::generator());
            assert_eq!(
                signed_again(chosen),
                Err(Error::BadProof("the group's choice of generators"))
            );
        }
        manager.revoke(&records[0]).unwrap();
        let file = manager.publish(NOW);
        let entry = last_entry::<C>(&file, 2);
        let points =
            all.iter().map(|offset| with(&file, entry + 33 + HEADING + offset, C::G1::double));
        for changed in points.chain([with(&file, entry, |x: Scalar<C>| -x)]) {
            assert_eq!(signed_again(changed), Err(Error::BadProof("a revocation entry")));
        }
    }
}
