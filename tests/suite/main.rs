//! One test binary, so that the harness is linked once.

mod file_tests;
