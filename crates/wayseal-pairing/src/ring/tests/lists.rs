//! How vehicles get their lists from roadside units, and draw rings from them.

use super::*;

everywhere!(lists_go_to_those_who_prove_their_key, a_vehicle_draws_one_ring_for_each_pseudonym);

impl<C: Curve> World<C> {
    fn roadside(&self, name: &str) -> Roadside<C> {
        Roadside::new(
            self.trc
                .issue_roadside(&self.parameters, &name.parse().unwrap(), EPOCH..EPOCH + 1)
                .unwrap(),
        )
    }

    fn vehicle(&mut self) -> Vehicle<C, VehicleKeys<C>> {
        Vehicle::new(self.trc.issue(&self.parameters, EPOCH..EPOCH + 1, 2, &mut self.rng).unwrap())
    }

    fn lists_go_to_those_who_prove_their_key(&mut self) {
        /// Holds the first member's key, and claims the second's pid.
        struct Impostor<C: Curve>(VehicleKeys<C>, Pseudonym);
        impl<C: Curve> SecurityModule<C> for Impostor<C> {
            fn parameters(&self) -> &Parameters<C> {
                self.0.parameters()
            }
            fn pseudonyms(&self) -> impl Iterator<Item = Pseudonym> {
                self.0.pseudonyms().skip(1)
            }
            fn shared_key(
                &self,
                _: Pseudonym,
                roadside: &Name,
            ) -> Result<zeroize::Zeroizing<C::Gt>> {
                self.0.shared_key(self.1, roadside)
            }
            fn sign(&self, _: Pseudonym, draft: &Draft, rng: crate::Rng) -> Result<Vec<u8>> {
                self.0.sign(self.1, draft, rng)
            }
        }
        let name = "north".parse().unwrap();
        let none = RevocationList::unchecked();
        let mut unit = self.roadside("north");
        let mut other_unit = self.roadside("south");
        let revoked = self.revoking(1, &self.ring[..1]);
        let mut honest = Vehicle::new(self.keys.clone());
        let mut impostor = Vehicle::new(Impostor(self.keys.clone(), self.member(0)));
        let mut later = self.vehicle();
        let rng = &mut self.rng;
        let request = honest.request(&name, NOW, rng).unwrap();
        let false_request = impostor.request(&name, NOW, rng).unwrap();
        assert_eq!(
            unit.answer(&false_request, &none, NOW, rng).err(),
            Some(Error::BadProof("the request"))
        );
        assert_eq!(other_unit.answer(&request, &none, NOW, rng).err(), Some(Error::Undecryptable));
        assert!(matches!(
            unit.answer(&request, &none, NOW + 31 * SECOND, rng),
            Err(Error::Stale { .. })
        ));
        let mut flipped = request.clone();
        flipped.sealed.0[4] ^= 0x20;
        assert_eq!(unit.answer(&flipped, &none, NOW, rng).err(), Some(Error::Undecryptable));

        let answer = unit.answer(&request, &none, NOW, rng).unwrap();
        let second = later.request(&name, NOW, rng).unwrap();
        assert_eq!(later.accept(&answer, 2..=16, NOW, rng), Err(Error::Undecryptable));
        // Neither the impostor's pid nor a revoked one is on the list, so it is too short.
        assert!(matches!(unit.answer(&request, &revoked, NOW, rng), Err(Error::Revoked(_))));
        assert!(matches!(
            later.accept(&unit.answer(&second, &revoked, NOW, rng).unwrap(), 2..=16, NOW, rng),
            Err(Error::NoRing(_))
        ));
        assert!(matches!(unit.answer(&request, &none, NOW, rng), Err(Error::OlderList { .. })));

        let wrong =
            Credential { key: C::G1::generator().into(), ..self.keys.credentials.0[0].clone() };
        let mut cheated = Vehicle::new(VehicleKeys {
            parameters: self.parameters.clone(),
            credentials: Counted(vec![wrong]),
        });
        assert_eq!(
            cheated.request(&name, NOW, rng).err(),
            Some(Error::BadProof("the pseudonym's key"))
        );
    }

    fn a_vehicle_draws_one_ring_for_each_pseudonym(&mut self) {
        let name = "north".parse().unwrap();
        let none = RevocationList::unchecked();
        let mut unit = self.roadside("north");
        let mut vehicles = [(); 4].map(|()| self.vehicle());
        let rng = &mut self.rng;
        let mut visit = |vehicle: &mut Vehicle<C, _>, most| {
            let answer = unit.answer(&vehicle.request(&name, NOW, rng)?, &none, NOW, rng)?;
            vehicle.accept(&answer, 2..=most, NOW, rng)?;
            vehicle.memory = VehicleMemory::from_bytes(&vehicle.memory.to_bytes())?;
            assert_eq!(
                vehicle.accept(&answer, 2..=most, NOW, rng).err(),
                Some(Error::NoRing("no request is waiting for an answer"))
            );
            Ok::<_, Error>(vehicle.ring().len())
        };
        // Nobody draws before another has joined after it, however often it asks.
        let visits = [
            (0, 3),
            (1, 3),
            (1, 3),
            (0, 3),
            (2, 3),
            (3, 3),
            (1, 3),
            (0, 16),
            (3, 16),
            (3, 16),
            (0, 16),
        ];
        let sizes = visits.map(|(i, most)| visit(&mut vehicles[i], most).unwrap_or(0));
        assert_eq!(sizes, [0, 0, 0, 2, 0, 0, 3, 0, 5, 0, 6]);
        assert_eq!(
            visit(&mut vehicles[0], 16),
            Err(Error::NoRing("no pseudonym is left for this epoch; get new keys"))
        );
        let message = vehicles[3].sign(self.profile, b"", NOW, rng).unwrap();
        assert_eq!(
            vehicles[3].sign(self.profile, b"", NOW + 3600 * SECOND, rng).err(),
            Some(Error::NoRing("there is no current ring; ask a roadside unit for a list"))
        );
        assert_eq!(self.verify(&[&message]), [Ok(())]);
    }
}
