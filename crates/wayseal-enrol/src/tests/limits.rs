//! How much one device can get.

use wayseal::issue::Area;
use wayseal_pki::{Permit, archive};

use super::*;

#[test]
fn a_weekly_count_holds_across_requests() {
    for (profile, code) in [(Profile::Us, "400-710"), (Profile::Eu, "deniedtoomanycerts")] {
        let world = World::new(profile);
        let mut limits = Terms::default();
        limits.count = Some(3);
        let mut wallet = world.register("car", Kind::Pseudonym, &limits);
        let mut order = Order::new(Kind::Pseudonym, world.now.get(), 2);
        for new in [6, 0] {
            assert_eq!(world.fetch(&mut wallet, &order).unwrap().certificates, new);
        }
        if profile == Profile::Eu {
            order.terms.count = Some(3);
            assert_eq!(world.fetch(&mut wallet, &order).unwrap().certificates, 0);
            order.terms.count = Some(4);
            assert_fails(world.fetch(&mut wallet, &order), code);
            order.terms.count = None;
        }
        order.terms.region = Area::countries(&[840]);
        assert_fails(world.fetch(&mut wallet, &order), code);
        assert_eq!(world.issued("car"), 6);
    }
}

#[test]
fn no_device_gets_an_authoritys_role_or_a_certificate_too_long_for_receivers() {
    let world = World::new(Profile::Us);
    let mut terms = Terms::default();
    terms.permits = vec![Permit::new(35)];
    let (device, _) = world.stranger().device().unwrap();
    let registered = world.pki().register("ra", &device, Kind::Pseudonym, &terms, &mut rng());
    assert!(registered.unwrap_err().to_string().contains("PSID 35"));

    terms.permits = Vec::from_iter((1000..1040).map(|psid| Permit::opaque(psid, &[0; 60])));
    let mut wallet = world.register("car", Kind::Pseudonym, &terms);
    let mut order = world.order();
    order.terms = terms;
    assert_fails(world.fetch(&mut wallet, &order), "400-30");
    order.terms.permits.truncate(25);
    assert_eq!(world.fetch(&mut wallet, &order).unwrap().certificates, 20);
}

#[test]
fn a_download_that_was_thinned_out_is_completed_by_the_next() {
    let world = World::new(Profile::Us);
    let mut wallet = world.car("car");
    let thinned = world.fetch_over(&mut wallet, &world.order(), |what, _, reply| {
        if what == "the download" {
            let first = &archive::read(&reply.body).unwrap()[0];
            reply.body = archive::write([(archive::name_of(first), &first.spdu[..])]).unwrap();
        }
    });
    assert_eq!(thinned.unwrap().certificates, 1);
    assert_eq!(world.fetch(&mut wallet, &world.order()).unwrap().certificates, 19);
}
