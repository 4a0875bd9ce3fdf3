//! Limits far above any real game, so that a runaway source gets an error and not a hung machine.

/// Places in the source and in its expansion are 32-bit offsets.
pub const MAX_BYTES: usize = 3 << 30;
/// A few macros that each use the next twice would take minutes to reach [`MAX_BYTES`].
pub const MAX_BYTES_PER_USE: usize = 256 << 20;
/// Files that each include the next twice multiply in the same way.
pub const MAX_INCLUDES: usize = 10_000;
/// For macros, includes and brackets, which are all handled by recursion.
pub const MAX_NESTING: usize = 100;
/// Evaluating recurses once for each term, counting those behind variables and `*`.
pub const MAX_TERMS: u32 = 1000;
/// Also the length of a list or a permutation.
pub const MAX_INSTANCES: usize = 10_000_000;
/// Every state copies its base's tags, so a long chain of bases grows quadratically.
pub const MAX_STATE_ENTRIES: usize = 10_000_000;
/// Random choices in one link's target and label multiply.
pub const MAX_ALTERNATIVES: usize = 1000;
/// Nobody reads more, and each must be traced back through the macros.
pub const MAX_DIAGNOSTICS: usize = 200;
/// Every link to a room spells its name out.
pub const MAX_NAME_BYTES: usize = 1000;
pub const MAX_BYTES_OF_ALL_NAMES: usize = 256 << 20;
/// Past this many, rooms and branches that no player sees are only counted.
pub const MAX_UNREACHED_NAMED: usize = 100_000;
/// A proof notes of each branch of each room whether a player sees it.
pub const MAX_BRANCHES: usize = 100_000_000;
