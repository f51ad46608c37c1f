//! Makes each `rules/*.fixed.rs` a module of the tests, which is quicker than a program for each.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=rules");
    let mut modules = String::new();
    for entry in fs::read_dir(fs::canonicalize("rules")?)? {
        let path = entry?.path();
        let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".fixed.rs"));
        modules.extend(name.map(|name| format!("#[path = {path:?}] mod {name};\n")));
    }
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("fixed.rs"), modules)
}
