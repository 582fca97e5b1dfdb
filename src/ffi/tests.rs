//! No input makes evt panic, so the guard is tried from inside. `tests/hosts/api.c` tries the rest.

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use super::boundary::{EvtStatus, evt_last_error};
use super::run::{evt_run_advance, evt_run_free, evt_run_start, with_run};
use super::scenario::{evt_scenario_free, evt_scenario_from_bytes};

#[test]
fn a_panic_becomes_a_status_and_stops_the_run() {
    let (mut scenario, mut run) = (null_mut(), null_mut());
    unsafe {
        evt_scenario_from_bytes(c"main.evt".as_ptr(), b"\n".as_ptr(), 1, &mut scenario);
        assert_eq!(evt_run_start(scenario, null(), &mut run), EvtStatus::Ok);
        evt_scenario_free(scenario);
        assert_eq!(evt_run_advance(run, 1.0), EvtStatus::Ok);

        assert_eq!(with_run(run, |_| panic!("a slip")), EvtStatus::ErrorInternal);
        assert_eq!(CStr::from_ptr(evt_last_error()), c"a fault in evt itself: a slip");
        assert_eq!(evt_run_advance(run, 1.0), EvtStatus::ErrorInternal);
        evt_run_free(run);
    }
}
