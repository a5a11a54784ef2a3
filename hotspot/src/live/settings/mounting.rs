//! Finds what the VM's native methods write when a virtual thread is mounted, unmounted or pinned.

use seaway_vm::protocols::{FlightRecorder, Mounting, Pins, Transitions};

use super::exports::{Exported, Exports};
use crate::wire::Source;

/// The value, unless the VM does not export it.
macro_rules! needed {
    ($lookup:expr) => {
        match $lookup? {
            Some(value) => value,
            None => return Ok(None),
        }
    };
}

impl Exports<'_> {
    pub(super) fn mounting(&self) -> Exported<Option<Mounting>> {
        Ok(Some(Mounting {
            thread_id: needed!(self.in_thread_object("tid")),
            recorder: needed!(self.flight_recorder()),
            transitions: needed!(self.transitions()),
            pins: self.pins()?,
        }))
    }

    fn flight_recorder(&self) -> Exported<Option<FlightRecorder>> {
        let start = needed!(self.find_offset("Thread::_jfr_thread_local"));
        Ok(Some(FlightRecorder {
            object_epoch: needed!(self.in_thread_object("jfr_epoch")),
            is_virtual: start + needed!(self.find_offset("JfrThreadLocal::_vthread")),
            id: start + needed!(self.find_offset("JfrThreadLocal::_vthread_id")),
            is_excluded: start + needed!(self.find_offset("JfrThreadLocal::_vthread_excluded")),
            epoch: start + needed!(self.find_offset("JfrThreadLocal::_vthread_epoch")),
        }))
    }

    fn transitions(&self) -> Exported<Option<Transitions>> {
        if self.is_off("DoJVMTIVirtualThreadTransitions")? {
            return Ok(None);
        }
        let are_watched = "JvmtiVTMSTransitionDisabler::_VTMS_notify_jvmti_events";
        Ok(Some(Transitions {
            are_watched: needed!(self.find(Source::Location, are_watched)),
            in_thread: needed!(self.find_offset("JavaThread::_is_in_VTMS_transition")),
            in_object: needed!(self.in_thread_object("jvmti_is_in_VTMS_transition")),
            hides_frames: self.find_offset("JavaThread::_is_in_tmp_VTMS_transition")?,
            disables_suspend: self.find_offset("JavaThread::_is_disable_suspend")?,
        }))
    }

    fn pins(&self) -> Exported<Option<Pins>> {
        Ok(Some(Pins {
            entry: needed!(self.find_offset("JavaThread::_cont_entry")),
            count: needed!(self.find_offset("ContinuationEntry::_pin_count")),
        }))
    }

    /// The offset of a field of `java.lang.Thread`, which may be one that the VM has added.
    fn in_thread_object(&self, field: &str) -> Exported<Option<u32>> {
        let offset = self.find(Source::Value, &format!("java_lang_Thread::_{field}_offset"))?;
        Ok(offset.map(|offset| offset as u32))
    }
}
