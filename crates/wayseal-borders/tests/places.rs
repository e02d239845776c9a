//! Places whose country or state is common knowledge.

use wayseal_borders::Territory;

fn holds(territory: Option<Territory>, (latitude, longitude): (f64, f64)) -> bool {
    territory.unwrap().contains((latitude * 1e7) as i32, (longitude * 1e7) as i32)
}

#[test]
fn a_country_holds_its_cities_bridges_islands_and_enclaves() {
    for (name, country, place) in [
        ("Denver", 840, (39.74, -104.99)),
        ("Key West", 840, (24.55, -81.78)),
        ("Point Roberts", 840, (48.98, -123.07)),
        ("Honolulu", 840, (21.31, -157.86)),
        ("Attu, past the date line", 840, (52.9, 173.2)),
        ("San Juan", 840, (18.47, -66.11)),
        ("Guam", 840, (13.48, 144.75)),
        ("Heligoland", 276, (54.18, 7.89)),
        ("Büsingen", 276, (47.70, 8.69)),
        ("the Channel Tunnel", 826, (51.02, 1.45)),
        ("the Øresund Bridge", 752, (55.57, 12.83)),
        ("Mariehamn", 246, (60.10, 19.94)),
        ("Melilla", 724, (35.29, -2.94)),
        ("Réunion", 250, (-20.88, 55.45)),
        ("Réunion", 638, (-20.88, 55.45)),
        ("Simferopol", 804, (44.95, 34.10)),
        ("the Vatican", 336, (41.903, 12.453)),
        ("Taveuni, on the date line", 242, (-16.8, 180.0)),
        ("Seoul", 410, (37.57, 126.98)),
    ] {
        assert!(holds(Territory::country(country), place), "{name}");
    }
}

#[test]
fn a_country_ends_within_its_margin() {
    for (name, country, place) in [
        ("Paris", 840, (48.86, 2.35)),
        ("Montreal", 840, (45.50, -73.57)),
        ("Monterrey", 840, (25.69, -100.32)),
        ("Havana", 840, (23.11, -82.37)),
        ("the Gulf of Guinea", 840, (0.0, 0.0)),
        ("Paris", 638, (48.86, 2.35)),
        ("Nancy", 276, (48.69, 6.18)),
        ("Calais", 826, (50.93, 1.86)),
        ("Maseru's mountains", 710, (-29.6, 28.3)),
        ("the North Pole", 578, (90.0, 0.0)),
    ] {
        assert!(!holds(Territory::country(country), place), "{name}");
    }
    assert!(holds(Territory::country(840), (42.31, -83.04)), "Windsor is within the margin");
}

#[test]
fn states_go_by_their_fips_codes() {
    let denver = (39.74, -104.99);
    let holders = (0..=255).filter(|&code| {
        Territory::us_state(code).is_some() && holds(Territory::us_state(code), denver)
    });
    assert_eq!(holders.collect::<Vec<_>>(), [8]);
    assert!(holds(Territory::us_state(26), (45.82, -84.73)), "the Mackinac Bridge");
    assert!(holds(Territory::us_state(11), (38.90, -77.04)), "Washington");
    assert_eq!((0..=255).filter_map(Territory::us_state).count(), 56);
}

#[test]
fn an_unknown_code_has_no_map() {
    for code in [0, 150, 999, 1008, u16::MAX] {
        assert!(Territory::country(code).is_none(), "{code}");
    }
}
