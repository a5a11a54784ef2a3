//! Serves the agent's requests.

use crate::error::{Error, Result};
use crate::{Finished, Jit, Launch, Platform};

pub(crate) fn run(_: &Platform, _: &dyn Jit, launch: &Launch) -> Result<Finished> {
    let arguments = launch.arguments.iter().map(|argument| argument.to_string_lossy().into_owned()).collect();
    crate::options::check(arguments, |name| std::env::var(name).ok()).map_err(Error::Unservable)?;
    Err(Error::Unservable("this build has no agent".into()))
}
