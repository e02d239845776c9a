use wayseal_pairing::file::Stored;
use wayseal_pairing::group::{Group, Manager};
use wayseal_pairing::update::{Image, ImageHasher, Manifest, Update};
use wayseal_pairing::{Curve, Error};

use crate::groups::{SCHEMES, found, name};
use crate::{NOW, flipped, rng};

on_both_curves!(each_refusal_has_its_reason);

fn image(pieces: &[&str]) -> Image {
    let mut hasher = ImageHasher::default();
    pieces.iter().for_each(|piece| hasher.update(piece.as_bytes()));
    hasher.finish()
}

fn each_refusal_has_its_reason<C: Curve>() {
    for scheme in SCHEMES {
        let (manager, mut members, _) = found::<C>(scheme);
        let rng = &mut rng();
        let file = manager.publish(NOW + 9);
        let group = Group::from_file(&file).unwrap();
        let manifest = Manifest {
            image: image(&["firmware"]),
            target: name("brake"),
            version: 7,
            expires: NOW + 5,
        };
        let update = Update::sign(manifest.clone(), &mut members[0], &group, rng).unwrap();
        let verify = |target, installed, now, pieces| {
            update.verify(&group, target, installed, now)?.check_image(image(pieces))
        };
        assert_eq!(verify("brake", 7, NOW, &["firm", "ware"]), Ok(&manifest));
        assert_eq!(
            verify("brake", 8, NOW, &["firmware"]),
            Err(Error::Rollback { version: 7, installed: 8 })
        );
        assert_eq!(verify("radio", 0, NOW, &["firmware"]), Err(Error::OtherTarget));
        assert_eq!(verify("brake", 0, NOW, &["firmwarf"]), Err(Error::ChangedImage));
        assert_eq!(verify("brake", 0, NOW + 5, &["firmware"]), Err(Error::Expired { ago: 0 }));
        assert_eq!(
            verify("brake", 0, NOW + 10, &["firmware"]),
            Err(Error::GroupExpired { ago: 1 })
        );

        // The hash, the size, the target, the version and the expiry.
        for at in [8, 47, 50, 61, 69] {
            let changed = Update::<C>::from_file(&flipped(&update.to_file(), at)).unwrap();
            assert_eq!(changed.verify(&group, "brake", 0, NOW).err(), Some(Error::BadSignature));
        }
        rng.set_stream(1);
        let other = Manager::<C>::found(&name("oem"), scheme, rng).publish(NOW + 9);
        assert_eq!(
            update.verify(&Group::from_file(&other).unwrap(), "brake", 0, NOW).err(),
            Some(Error::OtherGroup)
        );
    }
}
