//! The receiver against a small, slow statement of its rules, on random chains, lists and traffic.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::strategy::ValueTree;
use wayseal::{Receiver, Verdict};
use wayseal_testkit::lists::{Command, TrustList, list_signer, revocation_list};
use wayseal_testkit::{Credential, Draft, NOW, SECOND, seeded};

use crate::{at, small};

const ROOTS: usize = 2;
const AUTHORITIES: usize = 6;
const VEHICLES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Holding {
    Absent,
    Given,
    Anchor,
}

/// An authority or a vehicle. Authorities come first, and each issuer before its subjects.
#[derive(Clone, Copy, Debug)]
struct Node {
    issuer: Option<usize>,
    held: Holding,
    is_forged: bool,
    is_implicit: bool,
}

#[derive(Clone, Copy, Debug)]
struct ModelList {
    signer: usize,
    named: usize,
    /// A trust list that deletes, in place of a revocation list.
    withdraws: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Flaw {
    None,
    Signature,
    Psid,
    Old,
    Early,
}

#[derive(Clone, Copy, Debug)]
struct Send {
    vehicle: usize,
    /// Two messages of one certificate with the same tick are the same.
    tick: u64,
    as_twin: bool,
    by_digest: bool,
    flaw: Flaw,
}

#[derive(Clone, Debug)]
struct World {
    nodes: Vec<Node>,
    lists: Vec<ModelList>,
    traffic: Vec<Send>,
}

impl World {
    /// From `node` to its root.
    fn path(&self, node: usize) -> Vec<usize> {
        std::iter::successors(Some(node), |&it| self.nodes[it].issuer).collect()
    }

    fn chain(&self, node: usize) -> Verdict {
        let path = self.path(node);
        let mut known =
            path.iter().take_while(|&&it| it == node || self.nodes[it].held != Holding::Absent);
        match known.position(|&it| self.nodes[it].held == Holding::Anchor) {
            None => Verdict::UnknownIssuer,
            Some(anchor) if path[..anchor].iter().any(|&it| self.nodes[it].is_forged) => {
                Verdict::BadCertificate
            }
            Some(_) => Verdict::Valid,
        }
    }

    /// A trusted list reaches all that is known to lie below its signer, anchors included.
    fn is_named(&self, vehicle: usize, withdraws: bool) -> bool {
        let path = self.path(vehicle);
        let is_known = |node: &usize| self.nodes[*node].held != Holding::Absent;
        self.lists.iter().filter(|list| list.withdraws == withdraws).any(|list| {
            let Some(top) = path.iter().position(|&it| it == list.signer) else { return false };
            // The signer's own certificate is needed to withdraw, and to be named itself.
            let names_itself = list.named == list.signer && is_known(&list.signer) && !withdraws;
            self.chain(list.signer) == Verdict::Valid
                && (!withdraws || is_known(&list.signer))
                && path[1..top].iter().all(is_known)
                && (path[..top].contains(&list.named) || names_itself)
        })
    }

    /// Where the known certificates end below the root, a trusted list may stand above them.
    fn may_be_revoked(&self, vehicle: usize) -> bool {
        let path = self.path(vehicle);
        let gap = (1..path.len()).find(|&it| self.nodes[path[it]].held == Holding::Absent);
        self.lists.iter().any(|list| {
            let is_trusted = !list.withdraws && self.chain(list.signer) == Verdict::Valid;
            let is_beyond = |gap: usize| !path[..=gap].contains(&list.signer);
            is_trusted && gap.is_some_and(|gap| is_beyond(gap) && path[..gap].contains(&list.named))
        })
    }

    fn expected(&self) -> Vec<Verdict> {
        let mut seen = BTreeSet::new();
        let mut accepted = BTreeSet::new();
        let judge = |&Send { vehicle, tick, as_twin, by_digest, flaw }: &Send| {
            let node = self.nodes[vehicle];
            let certificate = (vehicle, as_twin);
            seen.extend((!by_digest).then_some(certificate));
            let has_key =
                !node.is_implicit || self.nodes[node.issuer.unwrap()].held != Holding::Absent;
            let chain = self.chain(vehicle);
            let rules = [
                (!seen.contains(&certificate), Verdict::UnknownSigner),
                (has_key && flaw == Flaw::Signature, Verdict::BadSignature),
                (self.is_named(vehicle, true), Verdict::UnknownIssuer),
                (chain != Verdict::Valid, chain),
                (self.is_named(vehicle, false), Verdict::Revoked),
                (self.may_be_revoked(vehicle), Verdict::UnknownIssuer),
                (flaw == Flaw::Psid, Verdict::NotPermitted),
                (flaw == Flaw::Old, Verdict::Stale),
                (flaw == Flaw::Early, Verdict::Future),
                (accepted.contains(&(certificate, tick)), Verdict::Replay),
            ];
            let broken = rules.into_iter().find(|(applies, _)| *applies);
            accepted.extend(broken.is_none().then_some((certificate, tick)));
            broken.map_or(Verdict::Valid, |(_, verdict)| verdict)
        };
        self.traffic.iter().map(judge).collect()
    }

    fn credentials(&self) -> Vec<Credential> {
        let mut all = Vec::<Credential>::new();
        for (number, node) in self.nodes.iter().enumerate() {
            let name = number.to_string();
            let draft = match number {
                ..AUTHORITIES => list_signer(&name, 0x10),
                _ => Draft::end_entity(&name, &[32]),
            };
            all.push(match node.issuer.map(|issuer| &all[issuer]) {
                None => draft.self_signed(),
                Some(issuer) if node.is_implicit => issuer.issue_implicit(draft),
                Some(issuer) if node.is_forged => issuer.impostor().issue(draft),
                Some(issuer) => issuer.issue(draft),
            });
        }
        all
    }

    fn spdu(&self, all: &[Credential], send: &Send) -> Vec<u8> {
        let own = &all[send.vehicle];
        let twin = send.as_twin.then(|| own.twin(&all[self.nodes[send.vehicle].issuer.unwrap()]));
        let time = match send.flaw {
            Flaw::Old => NOW - 60 * SECOND,
            Flaw::Early => NOW + 60 * SECOND,
            _ => NOW + send.tick,
        };
        let psid = if send.flaw == Flaw::Psid { 33 } else { 32 };
        let message = twin.as_ref().unwrap_or(own).message(psid, time);
        let message = if send.by_digest { message.by_digest() } else { message };
        if send.flaw == Flaw::Signature { message.sign_badly() } else { message.sign() }
    }

    /// Loads the certificates, and then the lists, each in the order that `shuffle` gives.
    fn actual(&self, shuffle: u64) -> Vec<Verdict> {
        let all = self.credentials();
        let order = |len: usize| {
            let mut order: Vec<_> = (0..len).collect();
            order.sort_by_key(|&it| shuffle.rotate_left(5 * it as u32));
            order
        };
        let mut receiver = Receiver::new(small()).unwrap();
        for node in order(AUTHORITIES) {
            match self.nodes[node].held {
                Holding::Absent => {}
                Holding::Given => _ = receiver.add_certificate(&all[node].bytes).unwrap(),
                Holding::Anchor => _ = receiver.add_anchor(&all[node].bytes).unwrap(),
            }
        }
        for number in order(self.lists.len()) {
            let ModelList { signer, named, withdraws } = self.lists[number];
            if withdraws {
                let commands = &[Command::Delete(&all[named])];
                let sequence = number as u8;
                let list = TrustList {
                    is_from_manager: false,
                    is_full: false,
                    sequence,
                    ends_after: 99,
                    commands,
                };
                // It lacks its base, which is an error that withdraws all the same.
                assert_ne!(receiver.add_trust_list(&list.signed_by(&all[signer])), Ok(()));
            } else {
                let result = receiver.add_crl(&revocation_list(&all[signer], &[all[named].id()]));
                assert_eq!(result.is_ok(), self.chain(signer) == Verdict::Valid);
            }
        }
        let spdus: Vec<_> = self.traffic.iter().map(|send| self.spdu(&all, send)).collect();
        let mut verdicts = Vec::new();
        let messages: Vec<_> = spdus.iter().map(|spdu| at(NOW, spdu)).collect();
        receiver.verify_many(&messages, |report| verdicts.push(report.verdict()));
        verdicts
    }
}

fn lists() -> impl Strategy<Value = ModelList> {
    (0..AUTHORITIES, 0..AUTHORITIES + VEHICLES, prop::bool::weighted(0.2))
        .prop_map(|(signer, named, withdraws)| ModelList { signer, named, withdraws })
}

fn worlds() -> impl Strategy<Value = World> {
    use Holding::{Absent, Anchor, Given};
    let held = select(&[Absent, Given, Given, Given, Anchor, Anchor][..]);
    let node = (any::<Index>(), held, prop::bool::weighted(0.1), any::<bool>());
    let flaws = select(&[Flaw::Signature, Flaw::Psid, Flaw::Old, Flaw::Early][..]);
    let flaw = prop_oneof![2 => Just(Flaw::None), 1 => flaws];
    let send = (0..VEHICLES, 0..3u64, any::<bool>(), prop::bool::weighted(0.3), flaw);
    (vec(node, AUTHORITIES + VEHICLES), vec(lists(), 0..8), vec(send, 16)).prop_map(
        |(nodes, lists, sends)| {
            let node =
                |(number, (issuer, held, is_forged, is_implicit)): (usize, (Index, _, _, _))| {
                    let is_vehicle = number >= AUTHORITIES;
                    let is_implicit: bool = is_implicit && is_vehicle;
                    Node {
                        issuer: (number >= ROOTS).then(|| issuer.index(number.min(AUTHORITIES))),
                        held: if is_vehicle { Absent } else { held },
                        is_forged: is_forged && !is_implicit,
                        is_implicit,
                    }
                };
            let nodes: Vec<_> = nodes.into_iter().enumerate().map(node).collect();
            let send = |(vehicle, tick, as_twin, by_digest, flaw): (usize, _, bool, _, _)| {
                let vehicle = AUTHORITIES + vehicle;
                let as_twin = as_twin && !nodes[vehicle].is_implicit && !nodes[vehicle].is_forged;
                Send { vehicle, tick, as_twin, by_digest, flaw }
            };
            World { traffic: sends.into_iter().map(send).collect(), nodes, lists }
        },
    )
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn verdicts_follow_the_model_in_any_order_of_loading(world in worlds(), shuffle: u64) {
        for shuffle in [0, shuffle] {
            prop_assert_eq!(world.actual(shuffle), world.expected());
        }
    }

    #[test]
    fn more_trust_never_revokes_less(world in worlds(), anchor in 0..AUTHORITIES, list in lists()) {
        let before = world.actual(0);
        let mut with_anchor = world.clone();
        let mut with_list = world;
        with_anchor.nodes[anchor].held = Holding::Anchor;
        with_list.lists.push(list);
        for after in [with_anchor.actual(0), with_list.actual(0)] {
            let is_freed = |(old, new): (&Verdict, Verdict)| *old == Verdict::Revoked && new == Verdict::Valid;
            prop_assert!(!before.iter().zip(after).any(is_freed));
        }
    }
}

/// The properties above would say little if their worlds gave few kinds of verdict.
#[test]
fn the_worlds_reach_every_verdict_of_the_model() {
    let runner = &mut proptest::test_runner::TestRunner::new(seeded(1));
    let verdicts = (0..50).flat_map(|_| worlds().new_tree(runner).unwrap().current().expected());
    assert_eq!(verdicts.collect::<BTreeSet<_>>().len(), 10);
}
