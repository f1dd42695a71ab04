//! Compares IR by its structure and its data flow. Names, numbers, debug information and the order of blocks do not count.

mod body;
mod matching;
mod mixing;
mod modules;
mod vocabulary;

pub(crate) use self::body::Body;
pub(crate) use self::matching::{Edit, Kind, Matching};
pub(crate) use self::mixing::Mixer;
pub(crate) use self::modules::{Difference, differences};
pub(crate) use self::vocabulary::Vocabulary;
