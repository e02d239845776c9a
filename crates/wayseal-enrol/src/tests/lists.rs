//! What a client makes of revocation lists.

use wayseal::issue::crl;
use wayseal::{Draft, psid};

use super::*;
use crate::freshness::WEEK;

fn fetch_with_lists(world: &World, name: &str, lists: &[u8]) -> Result<Fetched> {
    world.fetch_over(&mut world.car(name), &world.order(), |what, _, reply| {
        if what.starts_with("the revocation list") {
            reply.body = lists.into();
        }
    })
}

fn served(world: &World, name: &str) -> Fetched {
    world.fetch(&mut world.car(name), &world.order()).unwrap()
}

#[test]
fn a_revoked_authority_is_not_asked() {
    let world = World::new(Profile::Eu);
    let now = world.now.get().to_time32().unwrap();
    for (role, name) in [(Role::Enrolment, "enrolment"), (Role::Issuer, "authorization")] {
        let id = Certificate::parse(&world.authority(role).certificate).unwrap().id();
        let payload = crl::etsi(now, now + 1000, &[id]);
        let mut draft = Draft::new(psid::ETSI_CRL, &payload);
        draft.generation_time = Some(world.now.get());
        let root = world.authority(Role::Root);
        let list = root.credential().unwrap().sign_to_vec(&draft, &mut rng()).unwrap();
        assert_fails(fetch_with_lists(&world, name, &list), &format!("{name} authority cannot"));
    }
}

#[test]
fn lists_are_not_withheld_or_overdue_and_the_server_renews_its_own() {
    let empty_composite = [3, 0x80, 6, 2, 0x84, 0x80, 0, 1, 0];
    assert_fails(
        fetch_with_lists(&World::new(Profile::Us), "car", &empty_composite),
        "lacks series",
    );
    for profile in PROFILES {
        let world = World::new(profile);
        let old = served(&world, "early").authorities;
        world.now.set(world.now.get() + WEEK * 60);
        assert_fails(fetch_with_lists(&world, "misled", old.revocation_lists()), "it ended at");
        assert_ne!(served(&world, "late").authorities.revocation_lists(), old.revocation_lists());
    }
}

#[test]
fn an_older_list_replaces_no_newer_one() {
    for profile in PROFILES {
        let world = World::new(profile);
        let old = served(&world, "rogue").authorities;
        world.pki().revoke_vehicle("rogue", world.now.get(), &mut rng()).unwrap();
        let new = served(&world, "car").authorities;
        let foreign = served(&World::new(profile), "car").authorities;
        for saved in [&old, &new, &foreign] {
            new.check_replaces(saved.revocation_lists()).unwrap();
        }
        assert_fails(old.check_replaces(new.revocation_lists()), "older than the saved");
    }
}
