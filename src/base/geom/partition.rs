//! Numbers gathered into groups, pair by pair: union–find.

pub(crate) struct Partition(Vec<u32>);

impl Partition {
    /// Each of `count` numbers in a group of its own.
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// The least number in the same group.
    pub fn group(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            let above = self.0[self.0[member as usize] as usize];
            self.0[member as usize] = above;
            member = above;
        }
        member
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.group(a), self.group(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// The group of each number.
    pub fn into_groups(mut self) -> Vec<u32> {
        for member in 0..self.0.len() {
            self.0[member] = self.0[self.0[member] as usize];
        }
        self.0
    }

    /// The numbers of each group, in the order of their least.
    pub fn into_members(self) -> Vec<Vec<usize>> {
        let mut all = vec![Vec::new(); self.0.len()];
        for (member, group) in self.into_groups().into_iter().enumerate() {
            all[group as usize].push(member);
        }
        all.retain(|members| !members.is_empty());
        all
    }
}
