//! Unfolds the build items of a 3MF file, through their components, into a tree of uses.

use std::collections::{HashMap, HashSet};

use super::archive::Archive;
use super::part::{Member, Object, Part};
use crate::import::error::{Result, refuse};
use crate::import::limits;

/// The number of a part, and the place of an object in it.
pub type Address = (usize, usize);

/// The model parts that have been read, the root first.
pub struct Parts<'a> {
    archive: &'a Archive,
    pub all: Vec<Part>,
    /// For each entry of the archive that is one, its number.
    numbers: HashMap<usize, usize>,
}

/// One use of an object.
pub struct Use {
    pub object: Address,
    /// Among the uses.
    pub parent: Option<usize>,
    /// Its place among the build items, or among its parent's components.
    pub member: usize,
}

impl<'a> Parts<'a> {
    pub fn new(archive: &'a Archive, path: &str, root: Part) -> Result<Self> {
        Ok(Self {
            archive,
            all: vec![root],
            numbers: [(archive.find(path)?, 0)].into(),
        })
    }

    pub fn object(&self, (part, place): Address) -> &Object {
        &self.all[part].objects[place]
    }

    /// The build items, or the components of an object.
    fn members(&self, of: Option<Address>) -> &[Member] {
        of.map_or(&self.all[0].items, |it| &self.object(it).members)
    }

    pub fn member(&self, uses: &[Use], of: &Use) -> &Member {
        &self.members(of.parent.map(|it| uses[it].object))[of.member]
    }

    /// Finds what a member of a part refers to, and reads its part if need be.
    fn follow(&mut self, mut part: usize, path: &str, id: u32) -> Result<Address> {
        if !path.is_empty() {
            let next = self.all.len();
            part = *self.numbers.entry(self.archive.find(path)?).or_insert(next);
            if part == next {
                self.all.push(self.archive.read(path, Part::read)?);
            }
        }
        match self.all[part].places.get(&id) {
            Some(&place) => Ok((part, place)),
            None if path.is_empty() => refuse!("it uses object {id}, which does not exist"),
            None => refuse!("it uses object {id} of \"{path}\", which does not exist"),
        }
    }

    /// Depth first and without recursion. Each use takes a few words, so components that multiply
    /// reach the limit soon.
    pub fn unfold(&mut self) -> Result<Vec<Use>> {
        let (mut uses, mut above) = (Vec::<Use>::new(), HashSet::new());
        let (mut parent, mut member, mut steps) = (None::<usize>, 0, 0);
        loop {
            let holder = parent.map(|it| uses[it].object);
            let Some(next) = self.members(holder).get(member) else {
                let Some(done) = parent.map(|it| &uses[it]) else {
                    return Ok(uses);
                };
                above.remove(&done.object);
                (parent, member) = (done.parent, done.member + 1);
                continue;
            };
            steps += 1;
            limits::check(steps, limits::OBJECTS, "objects and components, or more")?;
            let (path, id) = (next.path.clone(), next.id);
            let object = self.follow(holder.map_or(0, |it| it.0), &path, id)?;
            if self.object(object).is_helper {
                member += 1;
                continue;
            }
            if !above.insert(object) {
                refuse!("object {id} is a component of itself");
            }
            uses.push(Use {
                object,
                parent,
                member,
            });
            (parent, member) = (Some(uses.len() - 1), 0);
        }
    }
}
