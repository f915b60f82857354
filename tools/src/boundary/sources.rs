//! The items at the top level of each Rust file, and their attributes.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, Item, Lit, MetaNameValue, Path, Token};
use walkdir::WalkDir;

pub struct Sources(Vec<File>);

pub struct File {
    /// From the folder of all crates.
    pub path: PathBuf,
    items: Vec<Item>,
}

/// Where a name is looked up: in one file, and then in all.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub file: &'a File,
    sources: &'a Sources,
}

impl Sources {
    pub fn read(crates: &str) -> Result<Self> {
        let mut files = Vec::new();
        let walk = WalkDir::new(crates).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| entry.file_name() != "tests") {
            let path = entry?.into_path();
            if path.extension().is_some_and(|extension| extension == "rs") {
                let parsed = syn::parse_file(&std::fs::read_to_string(&path)?);
                let items = parsed.with_context(|| format!("in {}", path.display()))?.items;
                files.push(File { path: path.strip_prefix(crates)?.into(), items });
            }
        }
        Ok(Self(files))
    }

    pub fn items(&self) -> impl Iterator<Item = (Scope<'_>, &Item)> {
        (self.0.iter()).flat_map(move |file| {
            file.items.iter().map(move |item| (Scope { file, sources: self }, item))
        })
    }
}

impl File {
    /// The folder in `wasm` that it is in.
    pub fn module(&self) -> Option<&str> {
        self.path.strip_prefix("wasm").ok()?.iter().next()?.to_str()
    }
}

impl<'a> Scope<'a> {
    /// The one item that `pick` accepts. Imports are not followed, so a name must be unambiguous.
    pub fn find<T>(self, name: &str, pick: impl Fn(&'a Item) -> Option<T>) -> Result<(Self, T)> {
        if let Some(found) = self.file.items.iter().find_map(&pick) {
            return Ok((self, found));
        }
        let mut all = self.sources.items().filter_map(|(scope, item)| Some((scope, pick(item)?)));
        match (all.next(), all.next()) {
            (Some(found), None) => Ok(found),
            (None, _) => bail!("{name} cannot cross the boundary"),
            _ => bail!("several files declare {name}"),
        }
    }
}

pub fn attribute<'a>(attributes: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attributes.iter().find(|attribute| last_name(attribute.path()) == name)
}

pub fn last_name(path: &Path) -> String {
    path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
}

pub fn derives_wire(attributes: &[Attribute]) -> bool {
    (attributes.iter().filter(|attribute| attribute.path().is_ident("derive")))
        .flat_map(|derive| derive.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated))
        .any(|traits| traits.iter().any(|path| last_name(path) == "Wire"))
}

/// The name in `#[wire(name = "...")]`.
pub fn renamed(attributes: &[Attribute]) -> Result<Option<String>> {
    let Some(wire) = attribute(attributes, "wire") else { return Ok(None) };
    let options = wire.parse_args_with(Punctuated::<MetaNameValue, Token![,]>::parse_terminated)?;
    Ok(options.iter().find(|option| option.path.is_ident("name")).and_then(text))
}

pub fn docs(attributes: &[Attribute], indent: &str) -> String {
    let lines = attributes.iter().filter(|attribute| attribute.path().is_ident("doc"));
    let all: String = lines.filter_map(|line| text(line.meta.require_name_value().ok()?)).collect();
    if all.is_empty() {
        all
    } else {
        format!("{indent}/**{} */\n", all.replace("[`", "`").replace("`]", "`"))
    }
}

fn text(pair: &MetaNameValue) -> Option<String> {
    let Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) = &pair.value else { return None };
    Some(text.value())
}
