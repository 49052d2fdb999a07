//! The extensions. Each file has one extension's C types, the Rust trait over a C backend's table,
//! and the callbacks that export a Rust solver. The header has a section for each file.
//!
//! To add one, write its file, add a line below, and add its accessor to `LoadedSolver`.
//!
//! Every exported callback has the same safety condition: each pointer is NULL or as the header
//! describes.

// cbindgen exports only constants that are `pub`.
#![allow(unreachable_pub)]

mod body_inputs;
mod body_ref;
mod constraints;
mod contact_reports;
mod model_desc;
mod models;
mod pair_filter;
mod rays;
mod snapshots;
mod table;

use std::ffi::{CStr, c_void};
use std::ptr;

use ubot_physics_api::ext::Extensions;

#[cfg(test)]
pub(crate) use self::rays::{UbotRayHit, UbotRayHitSink, UbotRays};
use self::table::{ExtensionTable, Foreign};
use crate::call::ForeignSolver;
use crate::convert::memory::{Malformed, read_struct};

macro_rules! extensions {
    ($($name:ident: $table:ty,)*) => {
        /// The tables that a backend offers.
        #[derive(Default)]
        pub(crate) struct ExtensionTables {
            $($name: Option<$table>,)*
            pub(crate) offered: Extensions,
        }

        /// A C backend's tables, bound to one solver.
        pub(crate) struct ForeignExtensions {
            $(pub(crate) $name: Option<Foreign<$table>>,)*
        }

        impl ExtensionTables {
            pub(crate) fn export(offered: Extensions) -> Self {
                Self {
                    $($name: <$table>::export(offered),)*
                    offered,
                }
            }

            /// Returns the table called `id`, or NULL.
            pub(crate) fn find(&self, id: &CStr) -> *const c_void {
                $(if let Some(table) = &self.$name && id == <$table>::ID {
                    return ptr::from_ref(table).cast();
                })*
                ptr::null()
            }

            /// Copies and validates a C backend's tables.
            ///
            /// # Safety
            ///
            /// `get_extension` returns NULL, or the table that the header defines for the name.
            pub(crate) unsafe fn read(
                get_extension: impl Fn(&CStr) -> *const c_void,
            ) -> Result<Self, Malformed> {
                let mut tables = Self::default();
                $(
                    let source = get_extension(<$table>::ID).cast::<$table>();
                    if !source.is_null() {
                        // SAFETY: by the caller's promise.
                        let table = unsafe { read_struct(source) }?;
                        tables.offered = tables.offered.union(table.offered()?);
                        tables.$name = Some(table);
                    }
                )*
                Ok(tables)
            }

            pub(crate) fn bind(&self, solver: ForeignSolver) -> ForeignExtensions {
                ForeignExtensions {
                    $($name: self.$name.map(|table| Foreign { table, solver }),)*
                }
            }
        }
    };
}

extensions! {
    body_inputs: body_inputs::UbotBodyInputs,
    rays: rays::UbotRays,
    contact_reports: contact_reports::UbotContactReports,
    pair_filter: pair_filter::UbotPairFilter,
    snapshots: snapshots::UbotSnapshots,
    models: models::UbotModels,
    constraints: constraints::UbotConstraints,
}
