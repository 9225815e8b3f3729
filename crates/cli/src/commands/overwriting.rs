//! Keeping what a command writes off the files that it needs.

use std::path::{self, Component, Path, PathBuf};

use anyhow::{Result, bail};

/// A file that may have been named, with what to call it.
pub(crate) type Named<'a> = (&'a str, Option<&'a Path>);

pub(super) fn check(outputs: &[Named<'_>], inputs: &[Named<'_>], store: &Path) -> Result<()> {
    let store_files = ["", "-wal", "-shm"].map(|suffix| {
        let mut name = real(store).unwrap_or_default().into_os_string();
        name.push(suffix);
        PathBuf::from(name)
    });
    let store_files = store_files.each_ref().map(|file| ("the store", Some(&**file)));
    let files = [outputs, inputs, &store_files].concat();
    for (place, (flag, output)) in outputs.iter().enumerate() {
        let Some(output) = output.and_then(real) else { continue };
        let is_device = output.exists() && !output.is_file();
        let mut others = files[place + 1..].iter();
        let clash = others.find(|(_, other)| other.and_then(real).as_ref() == Some(&output));
        match clash {
            _ if output.is_dir() => bail!("{flag} names a folder; name a file"),
            Some((what, _)) if !is_device => {
                bail!("{flag} would overwrite {what}; name another file")
            }
            _ => {}
        }
    }
    Ok(())
}

/// Where `path` leads, even if its last parts are yet to be made.
fn real(path: &Path) -> Option<PathBuf> {
    let mut real = PathBuf::new();
    for part in path::absolute(path).ok()?.components() {
        match part {
            Component::ParentDir => drop(real.pop()),
            _ => real.push(part),
        }
        real = real.canonicalize().unwrap_or(real);
    }
    Some(real)
}
