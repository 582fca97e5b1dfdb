//! The library's public face. All that is `pub` here is kept for ever.

mod dialogue;
mod error;
mod inputs;
mod options;
mod record;
mod run;
mod saves;
mod scenario;
mod scene;
mod value;

pub use dialogue::{Ending, Panel};
pub use error::{Diagnostic, Error, ErrorKind};
pub use inputs::Choice;
pub use options::Options;
pub use record::Record;
pub use run::Run;
pub use scenario::Scenario;
pub use scene::{Entity, Joint, Position};
pub use value::Value;

// Hosts rely on these.
const _: () = {
    const fn is_send<T: Send>() {}
    const fn is_shared<T: Send + Sync>() {}
    is_send::<Run>();
    is_shared::<(Scenario, Options, Error, Record, Value, Choice, Panel, Ending)>();
};
