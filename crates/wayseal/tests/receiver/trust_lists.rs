use wayseal::{HashedId8, ListError, Reason, Receiver, TrustError, Verdict};
use wayseal_testkit::lists::Command::{AddAuthority, AddRoot, Delete};
use wayseal_testkit::lists::{Command, TrustList, list_signer, revocation_list};
use wayseal_testkit::{Credential, Draft, NOW, Pki, SECOND};

use crate::{at, outcome, receiver_with, small, verdict};

const ROOTS: u8 = 0x40;
const AUTHORITIES: u8 = 0x10;

fn full<'a>(sequence: u8, commands: &'a [Command]) -> TrustList<'a> {
    TrustList { is_from_manager: true, is_full: true, sequence, ends_after: 5, commands }
}

fn delta<'a>(sequence: u8, commands: &'a [Command]) -> TrustList<'a> {
    TrustList { is_full: false, ..full(sequence, commands) }
}

fn of_root(list: TrustList) -> TrustList {
    TrustList { is_from_manager: false, ..list }
}

/// A repeat of a TIM is valid, so this can be asked again.
fn tim_under(issuer: &Credential) -> Vec<u8> {
    issuer.issue(Draft::end_entity("unit", &[131])).message(131, NOW).sign()
}

fn managed() -> (Credential, Receiver<'static>) {
    let manager = list_signer("manager", ROOTS).self_signed();
    let receiver = receiver_with(small(), &[&manager]);
    (manager, receiver)
}

#[test]
fn a_listed_root_is_an_anchor_only_while_the_list_counts() {
    let root = list_signer("root", 0).self_signed();
    let manager = list_signer("manager", ROOTS).self_signed();
    let unpermitted = list_signer("other", AUTHORITIES).self_signed();
    let mut receiver = receiver_with(small(), &[&unpermitted, &manager]);
    let commands = [AddRoot(&root)];
    let list = full(2, &commands);
    let message = tim_under(&root);
    assert!(matches!(
        receiver.add_trust_list(&list.signed_by(&manager)),
        Err(ListError::Unverified(Reason::UntrustedRoot { .. }))
    ));
    assert_eq!(
        receiver.add_trust_list(&list.signed_by(&unpermitted)),
        Err(ListError::NotAuthorised { signer: HashedId8(unpermitted.id()) })
    );
    assert_eq!(verdict(&mut receiver, &message), Verdict::UnknownIssuer);

    receiver.add_anchor(&manager.bytes).unwrap();
    receiver.add_trust_list(&list.signed_by(&manager)).unwrap();
    let before_and_after = |receiver: &mut Receiver| {
        [5, 6].map(|seconds| receiver.verify(at(NOW + seconds * SECOND, &message)).verdict())
    };
    assert_eq!(before_and_after(&mut receiver), [Verdict::Valid, Verdict::UnknownIssuer]);
    // The end of the list comes before revocation in the order of verdicts.
    receiver.add_crl(&revocation_list(&root, &[root.id()])).unwrap();
    assert_eq!(before_and_after(&mut receiver), [Verdict::Revoked, Verdict::UnknownIssuer]);
}

#[test]
fn deltas_follow_their_base_across_the_wrap_of_the_sequence() {
    let (manager, mut receiver) = managed();
    let roots = ["a", "b", "c"].map(|name| Draft::authority(name).self_signed());
    let [a, b, c] = &roots;
    for (list, result, trusted) in [
        (full(254, &[AddRoot(a)]), Ok(()), [true, false, false]),
        (delta(255, &[AddRoot(b)]), Ok(()), [true, true, false]),
        // Without its base, a delta takes away and grants nothing.
        (delta(1, &[AddRoot(c), Delete(b)]), Err(ListError::MissingBase), [true, false, false]),
        (delta(0, &[Delete(a)]), Ok(()), [false, false, false]),
        (delta(1, &[AddRoot(c), Delete(b)]), Ok(()), [false, false, true]),
        (full(254, &[AddRoot(a)]), Err(ListError::Older), [false, false, true]),
        (full(2, &[AddRoot(b)]), Ok(()), [false, true, false]),
    ] {
        assert_eq!(receiver.add_trust_list(&list.signed_by(&manager)), result);
        let is_valid = |root| verdict(&mut receiver, &tim_under(root)) == Verdict::Valid;
        assert_eq!(roots.each_ref().map(is_valid), trusted, "after list {}", list.sequence);
    }
}

#[test]
fn a_root_withdraws_an_authority_wherever_it_comes_from_and_in_either_order() {
    let root = list_signer("root", AUTHORITIES).self_signed();
    let [kept, gone] = ["kept", "gone"].map(|name| root.issue(Draft::authority(name)));
    let twin = gone.twin(&root);
    let first = of_root(full(1, &[AddAuthority(&kept), AddAuthority(&gone)])).signed_by(&root);
    let deleting = of_root(delta(2, &[Delete(&gone)])).signed_by(&root);
    let omitting = of_root(full(2, &[AddAuthority(&kept)])).signed_by(&root);
    for lists in
        [[&first, &deleting], [&deleting, &first], [&first, &omitting], [&omitting, &first]]
    {
        let mut receiver = receiver_with(small(), &[&root, &twin]);
        receiver.add_anchor(&gone.bytes).unwrap();
        let results = lists.map(|list| receiver.add_trust_list(list));
        assert!(results.contains(&Ok(())));
        assert_eq!(outcome(&mut receiver, &tim_under(&kept)), Ok(()));
        for authority in [&gone, &twin] {
            assert_eq!(
                outcome(&mut receiver, &tim_under(authority)),
                Err(Reason::Withdrawn {
                    id: HashedId8(authority.id()),
                    root: HashedId8(root.id())
                })
            );
        }
    }
}

#[test]
fn a_root_may_not_list_other_roots() {
    let root = list_signer("root", AUTHORITIES).self_signed();
    let other = Pki::default().root;
    let mut receiver = receiver_with(small(), &[&root]);
    assert!(matches!(
        receiver.add_trust_list(&full(1, &[AddRoot(&other)]).signed_by(&root)),
        Err(ListError::NotAuthorised { .. })
    ));
    receiver.add_trust_list(&of_root(full(1, &[AddAuthority(&other)])).signed_by(&root)).unwrap();
    assert_eq!(verdict(&mut receiver, &tim_under(&other)), Verdict::UnknownIssuer);
}

/// Two roots with different keys and one HashedId8. A birthday search gave the ends of their
/// signatures, which an anchor does not need.
fn colliding_roots() -> [Credential; 2] {
    [("colliding", 0xc2c2_26aa_2571_35f6_u64), ("collision", 0xef71_029f_4884_289e)].map(
        |(name, end)| {
            let mut root = Draft::authority(name).self_signed();
            *root.bytes.last_chunk_mut().unwrap() = end.to_be_bytes();
            root
        },
    )
}

#[test]
fn a_certificate_never_passes_for_another_with_its_id() {
    let [listed, impostor] = colliding_roots();
    assert_eq!(listed.id(), impostor.id());
    let id = HashedId8(listed.id());
    let (manager, mut receiver) = managed();
    receiver.add_trust_list(&full(1, &[AddRoot(&listed)]).signed_by(&manager)).unwrap();
    assert_eq!(receiver.add_certificate(&impostor.bytes), Err(TrustError::IdCollision { id }));
    assert_eq!(verdict(&mut receiver, &tim_under(&listed)), Verdict::Valid);
    assert_eq!(verdict(&mut receiver, &tim_under(&impostor)), Verdict::BadCertificate);
    assert_eq!(verdict(&mut receiver, &impostor.message(131, NOW).sign()), Verdict::UnknownIssuer);

    // One that came first does not gain the standing of the listed one.
    let (manager, mut receiver) = managed();
    receiver.add_certificate(&impostor.bytes).unwrap();
    assert_eq!(
        receiver.add_trust_list(&full(1, &[AddRoot(&listed)]).signed_by(&manager)),
        Err(ListError::Entry(TrustError::IdCollision { id }))
    );
    assert_eq!(verdict(&mut receiver, &tim_under(&impostor)), Verdict::UnknownIssuer);
}
