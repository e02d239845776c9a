//! A receiver, from the files that a user names.

mod assembly;
mod error;
mod folders;
mod list_status;
mod policy;
mod sources;
mod stamps;
mod trust_files;
mod trust_lists;

use std::path::PathBuf;

use assembly::{Assembled, Assembly, certificates_in};
pub use error::SetupError;
pub use folders::files_in;
pub use list_status::ListStatus;
use sources::{Content, Reading, Refuse, Role, Source};
pub use stamps::Stamps;
pub use trust_files::TrustFiles;
use wayseal::{Capacity, Policy, Receiver, Trust, VerifiedCrl};

/// Room for the entries of each trust list.
const LISTED_AUTHORITIES: usize = 256;

/// Takes a remark on a file that is left out.
pub type Note<'a> = &'a dyn Fn(String);

/// What a receiver is to trust. Each path is a file, binary or hex, or a folder of such files.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setup {
    /// Trust anchors.
    pub trust: Vec<PathBuf>,
    /// Intermediates, and ETSI trust lists.
    pub certs: Vec<PathBuf>,
    /// Revocation lists.
    pub crl: Vec<PathBuf>,
    /// A policy, in TOML.
    pub policy: Option<PathBuf>,
    /// The size of each sender's table.
    pub table_bytes: usize,
    /// The most memory that the receiver's stores grow to.
    pub memory_bytes: usize,
    /// Whether no revocation list will be added later, so that none of that memory is kept for one.
    pub has_all_lists: bool,
    /// See [`Capacity::preallocate`].
    pub preallocate: bool,
}

impl Default for Setup {
    fn default() -> Self {
        let Capacity { sender_table_bytes: table_bytes, preallocate, .. } = Capacity::default();
        Self {
            trust: Vec::new(),
            certs: Vec::new(),
            crl: Vec::new(),
            policy: None,
            table_bytes,
            memory_bytes: Capacity::DEFAULT_MEMORY,
            has_all_lists: false,
            preallocate,
        }
    }
}

/// The certificates in files and folders, without any trust lists among them.
pub fn certificates(paths: &[PathBuf], note: Note) -> Result<Vec<Vec<u8>>, SetupError> {
    let reading = Reading { earlier: &[], is_watched: false, crl_limit: 0, note };
    let paths = paths.iter().map(|path| (Role::Intermediates, path));
    let sources = reading.read(paths, &mut |_, error| Err(error)).map_err(SetupError::new)?;
    let files = sources.iter().filter_map(|it| certificates_in(it.content()));
    Ok(files.flat_map(|it| it.certificates.clone()).collect())
}

struct Loaded {
    trust: Trust<'static>,
    policy: Policy,
    /// It depends on the size of the files.
    capacity: Capacity,
    in_force: InForce,
}

/// What a later loading falls back on.
#[derive(Default)]
struct InForce {
    sources: Vec<Source>,
    crls: Vec<VerifiedCrl>,
    lists: Vec<ListStatus>,
}

impl Loaded {
    fn into_receiver(self) -> Result<Receiver<'static>, SetupError> {
        let mut receiver =
            Receiver::with_trust(self.trust, self.capacity).map_err(SetupError::File)?;
        receiver.set_policy(self.policy);
        Ok(receiver)
    }
}

impl Setup {
    /// Loads every file. Errors name the one at fault.
    pub fn receiver(&self, note: Note) -> Result<Receiver<'static>, SetupError> {
        self.load(None, false, note, &mut |_, error| Err(error))?.into_receiver()
    }

    fn paths(&self) -> impl Iterator<Item = (Role, &PathBuf)> {
        let roles = [
            (Role::Anchors, &self.trust[..]),
            (Role::Intermediates, &self.certs),
            (Role::Crls, &self.crl),
            (Role::Policy, self.policy.as_slice()),
        ];
        roles.into_iter().flat_map(|(role, paths)| paths.iter().map(move |path| (role, path)))
    }

    /// Files that are watched have what is `in_force`, which at first is nothing.
    fn load(
        &self,
        in_force: Option<&InForce>,
        is_reload: bool,
        note: Note,
        refuse: Refuse,
    ) -> Result<Loaded, SetupError> {
        let reading = Reading {
            earlier: in_force.map_or(&[], |it| &it.sources),
            is_watched: in_force.is_some(),
            crl_limit: self.memory_bytes / 4,
            note,
        };
        let mut sources = reading.read(self.paths(), refuse).map_err(SetupError::new)?;
        let capacity = self.capacity_for(&sources);
        let earlier_crls = in_force.map_or(&[][..], |it| &it.crls);
        let assembly = Assembly { capacity, refuses_forgeries: is_reload, earlier_crls, note };
        let Assembled { trust, crls, lists } =
            assembly.run(&mut sources, refuse).map_err(SetupError::new)?;
        let mut policy = Policy::default();
        for source in &mut sources {
            if let Some(Content::Policy(read)) = source.content() {
                policy.clone_from(read);
            }
            source.earlier = source.fresh.take().or(source.earlier.take());
        }
        Ok(Loaded { trust, policy, capacity, in_force: InForce { sources, crls, lists } })
    }

    /// Each file may come to count with its fresh content or with its earlier one.
    fn capacity_for(&self, sources: &[Source]) -> Capacity {
        let in_all = |roles: &[Role], size: fn(&Content) -> usize| -> usize {
            let larger = |it: &Source| it.fresh.iter().chain(&it.earlier).map(|it| size(it)).max();
            sources.iter().filter(|it| roles.contains(&it.role)).filter_map(larger).sum()
        };
        let certificates = &[Role::Anchors, Role::Intermediates];
        let lists = in_all(certificates, |content| {
            certificates_in(Some(content)).map_or(0, |it| it.trust_lists.len())
        });
        let mut capacity = self.capacity(in_all(&[Role::Crls], Content::size));
        capacity.authorities +=
            in_all(certificates, Content::size) + lists.min(16) * LISTED_AUTHORITIES;
        capacity
    }

    fn capacity(&self, crl_bytes: usize) -> Capacity {
        let mut capacity = Capacity::within(self.memory_bytes);
        if self.has_all_lists || crl_bytes > capacity.crl_bytes {
            capacity = Capacity::beside_lists(self.memory_bytes, crl_bytes);
        }
        // Larger tables are fewer, so that they take the same memory.
        capacity.sender_tables =
            capacity.sender_tables * capacity.sender_table_bytes / self.table_bytes.max(8 << 10);
        capacity.sender_table_bytes = self.table_bytes;
        capacity.preallocate = self.preallocate;
        capacity
    }
}
