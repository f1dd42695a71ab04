//! Compares IR by its structure and its data flow. Names, numbers, debug information and the order of blocks do not count.

mod aligned;
mod body;
mod hidden;
mod matching;
mod mixing;
mod modules;
mod vocabulary;
mod words;

pub(crate) use self::aligned::{Aligned, aligned_versions};
pub(crate) use self::body::{Body, Lasting};
pub(crate) use self::matching::{Edit, Kind, Matching};
pub(crate) use self::mixing::Mixer;
pub(crate) use self::modules::{Difference, differences};
pub(crate) use self::vocabulary::Vocabulary;
pub(crate) use self::words::Detail;
