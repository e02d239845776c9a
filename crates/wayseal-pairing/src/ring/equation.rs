//! The step of verification in which the two profiles differ.

use super::message::Message;
use super::{Parameters, Profile, accountable, hsm};
use crate::batch::Equation;
use crate::{Curve, Error, Result};

impl Message<'_> {
    /// Checks all of the signature but its pairings, which it gives as an equation.
    pub(super) fn equation<'p, C: Curve>(
        &self,
        parameters: &'p Parameters<C>,
        members: &[C::G1],
        tables: Option<&accountable::Tables<C>>,
    ) -> Result<Equation<'p, C>> {
        let equation = match self.claims.profile {
            Profile::A => accountable::equation_vartime(parameters, self, members, tables),
            Profile::H => hsm::equation(parameters, self, members),
        };
        // Nearly any change to a point leaves no point at all.
        equation.or(Err(Error::BadSignature))
    }
}
