//! Names this build by a hash of its source. A compiled file carries the name beside its IR,
//! so no change to the IR can make a build misread another's.

use std::io;
use std::path::Path;

fn main() -> io::Result<()> {
    let mut hash = 0xcbf2_9ce4_8422_2325;
    for folder in ["src", "grammar"] {
        println!("cargo::rerun-if-changed={folder}");
        hash = hash_of(Path::new(folder), hash)?;
    }
    println!("cargo::rustc-env=EVT_BUILD={hash:016x}");
    Ok(())
}

/// FNV-1a, carried on through every file in order. Line endings make no difference.
fn hash_of(path: &Path, hash: u64) -> io::Result<u64> {
    if path.is_dir() {
        let entries = path.read_dir()?.map(|entry| Ok(entry?.path()));
        let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        return paths.iter().try_fold(hash, |hash, path| hash_of(path, hash));
    }
    if path.extension().is_none_or(|ending| ending != "rs" && ending != "pest") {
        return Ok(hash);
    }
    let bytes = std::fs::read(path)?.into_iter().filter(|byte| *byte != b'\r');
    Ok(bytes.fold(hash, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)))
}
