//! What a run leaves on disk: its report, its progress beside that, and its arrays.

mod array;
mod file;
mod output;
mod progress;
mod reports;
mod set_up;

pub(crate) use self::array::{ArrayFile, ArrayShape};
pub use self::file::write_file;
pub(crate) use self::file::{Target, folder_of};
pub(crate) use self::output::{Output, Part};
pub(crate) use self::progress::Progress;
pub(crate) use self::reports::as_stored;
pub use self::reports::{read_report, report_from_json, trace_bounds};
pub(crate) use self::set_up::SetUp;
