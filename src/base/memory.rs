//! How much more memory the system will give this process.
//!
//! Linux grants any plausible request, and kills the process when the pages are touched, so the
//! only warning is in its own accounts. They are read here because the releases of `sysinfo` for
//! our Rust see only the outermost control group, and job runners set their caps on inner ones.

use std::fs;
use std::path::Path;

/// The memory of this process at one instant, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// What it has filled.
    pub held: u64,
    /// What it can still fill before the machine, or a control group, runs out.
    pub left: u64,
    /// What it can still ask for under `ulimit -v` and `ulimit -d`.
    pub addressable: u64,
}

impl Memory {
    /// `None` where the system does not tell, which is anywhere but Linux.
    pub fn now() -> Option<Self> {
        cfg!(target_os = "linux").then(|| Self::below(Path::new("/")))?
    }

    fn below(root: &Path) -> Option<Self> {
        let [status, limits, machine, groups] =
            ["self/status", "self/limits", "meminfo", "self/cgroup"]
                .map(|name| read(&root.join("proc"), name));
        let kib = |text, key| Some(figure(text, key)? << 10);
        let swap = kib(&machine, "SwapFree:")?;
        let in_groups = groups.lines().filter_map(|it| in_group(root, it, swap));
        let caps = [
            ("Max address space", "VmSize:"),
            ("Max data size", "VmData:"),
        ];
        let under = |(cap, used)| Some(figure(&limits, cap)?.saturating_sub(kib(&status, used)?));
        Some(Self {
            held: kib(&status, "VmRSS:")?,
            left: in_groups.fold(kib(&machine, "MemAvailable:")? + swap, u64::min),
            addressable: caps.into_iter().filter_map(under).fold(u64::MAX, u64::min),
        })
    }
}

/// What is left under the tightest cap on the group in this line of `/proc/self/cgroup`, or on one
/// above it. Cached files do not count as used, since they are given up on demand.
fn in_group(root: &Path, line: &str, swap: u64) -> Option<u64> {
    let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
    let (mount, cap, used) = match controllers {
        "" => ("sys/fs/cgroup", "memory.max", "anon "),
        "memory" => (
            "sys/fs/cgroup/memory",
            "memory.limit_in_bytes",
            "total_rss ",
        ),
        _ => return None,
    };
    let left = |group: &Path| {
        let folder = root.join(mount).join(group);
        let number = |name| figure(&read(&folder, name), "");
        let cap = number(cap)?;
        let allowed = number("memory.swap.max").zip(number("memory.swap.current"));
        let swap = allowed.map_or(swap, |(cap, used)| swap.min(cap.saturating_sub(used)));
        let used = figure(&read(&folder, "memory.stat"), used)?;
        Some(cap.saturating_sub(used).saturating_add(swap))
    };
    Path::new(group).ancestors().filter_map(left).min()
}

fn read(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join(name)).unwrap_or_default()
}

/// The number after `key` on the line that starts with it. `max` and `unlimited` are none.
fn figure(text: &str, key: &str) -> Option<u64> {
    let rest = text.lines().find_map(|line| line.strip_prefix(key))?;
    rest.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_cap_of_any_kind_says_what_is_left() {
        let root = tempfile::tempdir().unwrap();
        let with = |files: &[(&str, &str)]| {
            for (name, text) in files {
                let path = root.path().join(name.replace('~', "sys/fs/cgroup"));
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, text).unwrap();
            }
            Memory::below(root.path()).unwrap()
        };
        let free = with(&[
            ("proc/meminfo", "MemAvailable:  90 kB\nSwapFree:  1 kB\n"),
            ("proc/self/status", "VmSize:\t 8 kB\nVmRSS:\t 2 kB\n"),
            (
                "proc/self/limits",
                "Max address space  unlimited  unlimited",
            ),
            ("proc/self/cgroup", "4:memory:/box\n3:cpu:/\n0::/job/step\n"),
            ("~/job/step/memory.max", "max\n"),
        ]);
        assert_eq!(
            (free.held, free.left, free.addressable),
            (2 << 10, 91 << 10, u64::MAX)
        );
        let limited = with(&[("proc/self/limits", "Max address space  9000  unlimited")]);
        assert_eq!(limited.addressable, 9000 - (8 << 10));
        let job = with(&[
            ("~/job/memory.max", "50000\n"),
            ("~/job/memory.stat", "anon_thp 7\nanon 10000\nfile 30000\n"),
        ]);
        assert_eq!(job.left, 40_000 + 1024);
        let unswapped = with(&[
            ("~/job/memory.swap.max", "0\n"),
            ("~/job/memory.swap.current", "0\n"),
        ]);
        assert_eq!(unswapped.left, 40_000);
        // A container sees its own group of the first version at the top, under no name.
        let container = with(&[
            ("~/memory/memory.limit_in_bytes", "20000\n"),
            ("~/memory/memory.stat", "rss 1\ntotal_rss 5000\n"),
        ]);
        assert_eq!(container.left, 15_000 + 1024);
    }
}
