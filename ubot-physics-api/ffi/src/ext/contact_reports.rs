//! `contact_reports` and `contact_forces`: the contact points of the last step.

use std::ffi::{CStr, c_void};
use std::mem;

use ubot_physics_api::ext::{Contact, ContactReports, Extensions};
use ubot_physics_api::{BackendError, BodyHandle};

use super::body_ref::UbotBodyRef;
use super::table::{ExtensionTable, Foreign, offered};
use crate::abi::*;
use crate::call::{Collector, required, serve};
use crate::convert::memory::{Malformed, growable, read_struct, require_callbacks};

/// Flag: the backend also offers `contact_forces`, so every contact has its force (CONTACT-2).
pub const UBOT_CONTACT_FORCES: u64 = 1 << 0;

/// One point at which two bodies touch, in the world frame.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotContact {
    pub struct_size: usize,
    /// The own body that `force` acts on.
    pub body: UbotBodyHandle,
    /// Not 0 if `force` is filled in.
    pub has_force: u32,
    pub other: UbotBodyRef,
    /// In metres.
    pub point: UbotVec3,
    /// The unit normal from `other` to `body`.
    pub normal: UbotVec3,
    /// In N, friction included: the impulse of the whole step, divided by the step.
    pub force: UbotVec3,
}

/// Receives the contacts of one call: `out->add(out, &contact)`. The contact is copied. Call it
/// only inside `contacts`, on the thread that runs it, with the pointer as given.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotContactSink {
    pub struct_size: usize,
    /// The host's own.
    pub context: *mut c_void,
    pub add: Option<unsafe extern "C" fn(out: *mut UbotContactSink, contact: *const UbotContact)>,
}

/// The table of `UBOT_EXT_CONTACT_REPORTS`.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotContactReports {
    pub struct_size: usize,
    /// `UBOT_CONTACT_FORCES`, or 0. A host ignores flags that it does not know.
    pub flags: u64,
    /// Reports each pair that pushes at the end of the last step, also while it sleeps, and a pair
    /// of own bodies from one side only (CONTACT-1). A touch that began and ended within the step
    /// should be reported too (CONTACT-3). No contact names a removed body (EXT-2).
    pub contacts: Option<
        unsafe extern "C-unwind" fn(
            solver: *mut UbotSolver,
            out: *mut UbotContactSink,
            error: *mut UbotError,
        ) -> UbotStatus,
    >,
}

growable! {
    UbotContact through force: UbotVec3;
    UbotContactReports through contacts: usize;
    UbotContactSink through add: usize;
}

impl ExtensionTable for UbotContactReports {
    const ID: &'static CStr = c"ubot.contact_reports/1";

    fn export(offered: Extensions) -> Option<Self> {
        offered.contact_reports.then_some(Self {
            struct_size: size_of::<Self>(),
            flags: match offered.contact_forces {
                true => UBOT_CONTACT_FORCES,
                false => 0,
            },
            contacts: Some(contacts),
        })
    }

    fn offered(&self) -> Result<Extensions, Malformed> {
        require_callbacks!(self: Self; contacts);
        let mut offered = Extensions::NONE.with_contact_reports();
        offered.contact_forces = self.flags & UBOT_CONTACT_FORCES != 0;
        Ok(offered)
    }
}

impl ContactReports for Foreign<UbotContactReports> {
    fn contacts(&mut self, out: &mut Vec<Contact>) -> Result<(), BackendError> {
        out.clear();
        let mut collector = Collector::new(mem::take(out));
        let mut sink = UbotContactSink {
            struct_size: size_of::<UbotContactSink>(),
            context: collector.as_context(),
            add: Some(add_contact),
        };
        // SAFETY: the solver is live, and the sink outlives the call.
        self.solver.call("contacts", |raw, error| unsafe {
            required(self.table.contacts)(raw, &mut sink, error)
        })?;
        *out = collector.finish("contacts");
        Ok(())
    }
}

unsafe extern "C" fn add_contact(sink: *mut UbotContactSink, contact: *const UbotContact) {
    // SAFETY: the backend passes the sink that it was given, during the same call, and a contact
    // that is NULL or as long as it says.
    unsafe {
        Collector::add((*sink).context, |contacts: &mut Vec<Contact>| {
            let c = read_struct(contact)?;
            let (body, other) = (BodyHandle(c.body), c.other.try_into()?);
            let mut contact = Contact::new(body, other, c.point.into(), c.normal.into());
            contact.force = (c.has_force != 0).then(|| c.force.into());
            contacts.push(contact);
            Ok(())
        });
    }
}

unsafe extern "C-unwind" fn contacts(
    solver: *mut UbotSolver,
    sink: *mut UbotContactSink,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition.
    unsafe {
        serve(solver, error, |solver| {
            let add = read_struct(sink)?.add;
            let add = add.ok_or(Malformed::Null("UbotContactSink.add"))?;
            let mut contacts = Vec::new();
            offered("ext_contact_reports", solver.ext_contact_reports())?
                .contacts(&mut contacts)?;
            for contact in contacts {
                let contact = UbotContact {
                    struct_size: size_of::<UbotContact>(),
                    body: contact.body.0,
                    has_force: contact.force.is_some().into(),
                    other: contact.other.into(),
                    point: contact.point.into(),
                    normal: contact.normal.into(),
                    force: contact.force.unwrap_or_default().into(),
                };
                add(sink, &contact);
            }
            Ok(())
        })
    }
}
