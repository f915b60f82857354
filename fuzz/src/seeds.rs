use std::path::PathBuf;
use std::{env, fs};

use crate::case::{Case, MARKS};

/// Checks that each case accepts its honest input, and writes those inputs as the first corpus
/// into the folder that `QUORATE_FUZZ_SEEDS` names.
pub fn sow(cases: &[Case]) {
    assert!(cases.len() <= MARKS.len(), "each case needs a mark");
    let folder = env::var_os("QUORATE_FUZZ_SEEDS").map(PathBuf::from);
    for (choice, case) in cases.iter().enumerate() {
        let choice = u8::try_from(choice).expect("one byte picks the case");
        assert!(case.accepts(&case.honest), "the honest {} is refused", case.name);
        if let Some(folder) = &folder {
            let file = folder.join(format!("seed-{choice}-{}", case.name.replace(' ', "-")));
            fs::write(file, [&[choice], &case.honest[..]].concat())
                .expect("the folder is writable");
        }
    }
    eprintln!("All {} cases accept their honest input.", cases.len());
}
