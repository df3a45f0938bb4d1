#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| emitgate_fuzz::edits(bytes));
