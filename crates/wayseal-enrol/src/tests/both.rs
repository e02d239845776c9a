//! What holds under either protocol.

use std::time::Duration;

use wayseal::issue::Area;
use wayseal::{Capacity, Draft, Message, Receiver, Verdict};
use wayseal_pki::Permit;

use super::*;
use crate::freshness::WEEK;

const WITHIN_FIRST_RESPONSE: usize = 300;

fn verdicts(world: &World, wallet: &Wallet) -> Vec<Verdict> {
    let fetched =
        world.fetch(&mut world.car(&format!("witness-{}", wallet.name())), &world.order()).unwrap();
    let mut receiver = Receiver::new(Capacity::default()).unwrap();
    receiver.add_anchor(&world.authority(Role::Root).certificate).unwrap();
    for authority in fetched.authorities.certificates() {
        receiver.add_certificate(authority.as_bytes()).unwrap();
    }
    receiver.add_crl(fetched.authorities.revocation_lists()).unwrap();
    let verdict = |held: &Held| {
        let credential = held.credential().unwrap();
        let psid = credential.certificate().app_permissions().iter().next().unwrap().psid;
        let message = credential.sign_to_vec(&Draft::new(psid, b"x"), &mut rng()).unwrap();
        receiver
            .verify(Message::new(&message, Some(credential.certificate().validity().start)))
            .verdict()
    };
    let mut verdicts = Vec::from_iter(wallet.held().unwrap().iter().map(verdict));
    verdicts.dedup();
    verdicts
}

#[test]
fn a_device_gets_certificates_that_verify_until_it_is_revoked() {
    for profile in [Profile::Us, Profile::Eu, Profile::EuBrainpool] {
        let world = World::new(profile);
        let [mut honest, mut rogue] = ["honest", "rogue"].map(|name| world.enrolled(name));
        // A second batch in the same week, and more weeks.
        let mut order = world.order();
        order.weeks = 2;
        order.terms.region = Area::countries(&[840]);
        for wallet in [&mut honest, &mut rogue] {
            assert!(!world.fetch(wallet, &order).unwrap().has_enrolled);
        }
        assert_eq!(rogue.count().unwrap() as u32, world.issued("rogue"));
        assert_eq!(world.issued("rogue"), if profile == Profile::Us { 60 } else { 6 });
        assert!(rogue.held().unwrap().iter().all(|it| it.key.curve() == profile.curve()));

        let last = rogue.held().unwrap().pop().unwrap().certificate;
        let revoked = world.pki().revoke_holder(
            &Certificate::parse(&last).unwrap(),
            world.now.get(),
            &mut rng(),
        );
        assert_eq!(revoked.unwrap().name, "rogue");
        assert_eq!(
            [verdicts(&world, &honest), verdicts(&world, &rogue)],
            [[Verdict::Valid], [Verdict::Revoked]]
        );
        order.weeks = 3;
        assert_fails(
            world.fetch(&mut rogue, &order),
            if profile == Profile::Us { "400-20" } else { "unknownits" },
        );
    }
}

#[test]
fn only_registered_devices_get_only_what_they_may() {
    for (profile, unknown, revoked, permissions, region) in [
        (Profile::Us, "400-21", "400-20", "400-30", "400-33"),
        (Profile::Eu, "unknownits", "baditsstatus", "deniedpermissions", "deniedpermissions"),
    ] {
        let world = World::new(profile);
        assert_fails(world.fetch(&mut world.stranger(), &world.order()), unknown);
        let mut early = world.car("early");
        world.pki().revoke_vehicle("early", world.now.get(), &mut rng()).unwrap();
        assert_fails(world.fetch(&mut early, &world.order()), revoked);

        let roadside = Order::new(Kind::Application, world.now.get(), 1);
        assert_fails(world.fetch(&mut world.car("car"), &roadside), permissions);
        let mut unit = world.register("unit", Kind::Application, &Terms::default());
        assert_eq!(world.fetch(&mut unit, &roadside).unwrap().certificates, 1);
        assert!(unit.held().unwrap()[0].decryption_key.is_some());

        let mut limits = Terms::default();
        limits.permits = vec![Permit::bitmap(36, &[1, 0x0f, 0])];
        limits.region = Area::countries(&[276]);
        let mut limited = world.register("limited", Kind::Pseudonym, &limits);
        let mut ask = |ssp: &[u8], area| {
            let mut order = world.order();
            order.terms.permits = vec![Permit::bitmap(36, ssp)];
            order.terms.region = area;
            world.fetch(&mut limited, &order)
        };
        for ssp in [&[1, 0x10, 0][..], &[0, 1, 0], &[1, 1, 0, 0xff]] {
            assert_fails(ask(ssp, None), permissions);
        }
        assert_fails(ask(&[1, 1, 0], Area::countries(&[250])), region);
        ask(&[1, 1, 0], None).unwrap();
        let held = limited.held().unwrap();
        assert!(
            held.iter().all(|it| Certificate::parse(&it.certificate).unwrap().region().is_some())
        );
        assert_eq!(world.issued("limited") as usize, held.len());
    }
}

#[test]
fn a_lost_reply_is_made_good_and_nothing_is_issued_twice() {
    for profile in PROFILES {
        let world = World::new(profile);
        let mut steps = 0;
        world.fetch_over(&mut world.car("whole"), &world.order(), |_, _, _| steps += 1).unwrap();
        for lost in 1..=steps {
            let name = lost.to_string();
            let mut wallet = world.car(&name);
            let mut step = 0;
            let cut = world.fetch_over(&mut wallet, &world.order(), |_, _, reply| {
                step += 1;
                if step == lost {
                    *reply = Reply::refusal(502, "lost");
                }
            });
            assert_fails(cut, "HTTP 502");
            world.fetch(&mut wallet, &world.order()).unwrap();
            assert_eq!(world.fetch(&mut wallet, &world.order()).unwrap().certificates, 0);
            assert_eq!(
                [world.issued(&name), wallet.count().unwrap() as u32],
                [world.issued("whole"); 2]
            );
        }
        // The same key gets the same credential.
        let device =
            world.pki().device_with_id(world.car("twice").name().as_bytes()).unwrap().unwrap();
        let enrol = || {
            world
                .pki()
                .enrol_device(&device, &device.key, false, world.now.get(), &mut rng())
                .unwrap()
                .0
        };
        assert_eq!(enrol(), enrol());
    }
}

#[test]
fn no_replayed_stale_damaged_or_oversized_request_changes_anything() {
    for (profile, replayed, stale) in [
        (Profile::Us, &["400-71", "400-79", "400-75"][..], &["400-70", "400-77", "400-74"][..]),
        (Profile::Eu, &["deniedrequest"; 3], &["deniedrequest"; 3]),
    ] {
        let world = World::new(profile);
        let mut requests = Vec::new();
        world
            .fetch_over(&mut world.car("car"), &world.order(), |_, request, _| {
                requests.extend(request.message().map(|_| request.clone()))
            })
            .unwrap();
        let code = |request: &Request, why: &str| {
            let reply = world.refuse(request);
            let complaint = reply.complaint.unwrap();
            assert!(complaint.contains(why), "{complaint}");
            reply.error_code.unwrap_or_else(|| complaint.split(':').next().unwrap().into())
        };
        assert_eq!(Vec::from_iter(requests.iter().map(|it| code(it, "received before"))), replayed);

        for request in &requests {
            let with = |message: &[u8]| request.with_message(message);
            let message = request.message().unwrap();
            for position in 0..message.len() {
                let mut damaged = message.clone();
                damaged[position] ^= 1 << (position % 8);
                world.refuse(&with(&damaged));
                world.refuse(&with(&message[..position]));
            }
            assert_eq!(world.refuse(&with(&[message, vec![0; 16 << 10]].concat())).status, 413);
        }

        let start = world.now.get();
        world.now.set(start + Duration::from_secs(301));
        assert_eq!(Vec::from_iter(requests.iter().map(|it| code(it, "minutes old"))), stale);
        world.now.set(start - Duration::from_secs(301));
        requests.iter().for_each(|it| drop(code(it, "ahead")));
    }
}

#[test]
fn the_client_takes_no_changed_or_foreign_reply() {
    for profile in PROFILES {
        let world = World::new(profile);
        let mut others = Vec::new();
        world
            .fetch_over(&mut world.car("other"), &world.order(), |what, request, reply| {
                others.extend(request.message().map(|_| (what.to_owned(), reply.body.clone())))
            })
            .unwrap();
        let mut wallet = world.car("car");
        for (target, foreign) in &others[..if profile == Profile::Us { 3 } else { 2 }] {
            let swap = world.fetch_over(&mut wallet, &world.order(), |what, _, reply| {
                if what == target {
                    reply.body.clone_from(foreign);
                }
            });
            assert_fails(
                swap,
                if target == "the download" { "does not decrypt" } else { "another request" },
            );
            let change = world.fetch_over(&mut wallet, &world.order(), |what, _, reply| {
                let position = if what == "the download" {
                    WITHIN_FIRST_RESPONSE
                } else {
                    reply.body.len() - 1
                };
                reply.body[position] ^= u8::from(what == target);
            });
            assert_fails(change, "cannot be trusted");
            assert_eq!(wallet.count().unwrap(), 0);
        }

        // A server under another root, also if it answers for ours.
        let impostor = World::new(profile);
        let ids = [&world, &impostor].map(|it| {
            Certificate::parse(&it.authority(Role::Root).certificate)
                .unwrap()
                .id()
                .to_string()
                .to_uppercase()
        });
        let result = world.fetch_over(&mut wallet, &world.order(), |_, request, reply| {
            assert!(request.message().is_none());
            *reply = impostor.answer(&Request::get(request.target.replace(&ids[0], &ids[1])));
        });
        assert_fails(result, "cannot be trusted");
        world.fetch(&mut wallet, &world.order()).unwrap();
        assert_fails(impostor.fetch(&mut wallet, &world.order()), "another root");
    }
}

#[test]
fn a_credential_is_renewed_near_its_end_and_replaced_after_it() {
    for profile in PROFILES {
        let world = World::new(profile);
        let mut wallet = world.enrolled("car");
        for (weeks, has_enrolled) in [(100, false), (50, true), (1, false), (200, true)] {
            world.now.set(world.now.get() + WEEK * weeks);
            let fetched = world.fetch(&mut wallet, &world.order()).unwrap();
            assert!(fetched.has_enrolled == has_enrolled && fetched.certificates > 0, "{weeks}");
        }
        let mut order = world.order();
        order.from = order.from + WEEK * 160;
        assert_fails(
            world.fetch(&mut wallet, &order),
            if profile == Profile::Us { "400-35" } else { "deniedpermissions" },
        );
    }
}
