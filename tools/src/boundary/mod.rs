//! Declares in TypeScript each constant with `#[typescript]`, each type with `#[derive(Wire)]` and
//! each function with `#[binding]`. It reads the sources, so that no crate need be compiled first.

mod sources;
mod types;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use heck::{ToKebabCase, ToLowerCamelCase, ToShoutySnakeCase, ToUpperCamelCase};
use syn::{
    Expr, ExprLit, FnArg, Ident, Item, ItemConst, ItemEnum, ItemFn, ItemStruct, Lit, Pat,
    ReturnType, parse_quote,
};

use sources::{Scope, Sources, attribute, derives_wire, docs, renamed};
use types::{Translated, codec_name};

/// What something adds to types.ts, and to codecs.ts.
type Declaration = (String, String);

const HEADING: &str = "// Generated from the Rust in crates/.\n";
const IMPORTS: &str =
    "\nimport * as codec from '../runtime/codec.js';\nimport * as types from './types.js';\n";

pub fn write(crates: &str, folder: &Path) -> Result<()> {
    let sources = Sources::read(crates)?;
    let mut all = vec![(HEADING.into(), format!("{HEADING}{IMPORTS}"))];
    let mut modules: BTreeMap<&str, Vec<Declaration>> = BTreeMap::new();
    for (scope, item) in sources.items() {
        let place = || format!("in {}", scope.file.path.display());
        let declaration = match item {
            Item::Struct(item) if derives_wire(&item.attrs) => structure(scope, item),
            Item::Enum(item) if derives_wire(&item.attrs) => enumeration(scope, item),
            Item::Const(item) if attribute(&item.attrs, "typescript").is_some() => {
                constant(scope, item)
            }
            Item::Fn(item) if attribute(&item.attrs, "binding").is_some() => {
                let module = modules.entry(scope.file.module().with_context(place)?).or_default();
                module.push(binding(scope, item).with_context(place)?);
                continue;
            }
            _ => continue,
        };
        all.push(declaration.with_context(place)?);
    }
    let shared = modules.remove("shared").unwrap_or_default();
    for (module, own) in modules {
        let (methods, codecs): Declaration = own.iter().chain(&shared).cloned().unzip();
        let name = format!("{}Bindings", module.to_upper_camel_case());
        all.push((
            format!("\nexport type {name} = {{\n{methods}}};\n"),
            format!("\nexport const {module}Codecs: codec.BindingCodecs<types.{name}> = {{\n{codecs}}};\n"),
        ));
    }
    let (types, codecs): Declaration = all.into_iter().unzip();
    fs::write(folder.join("types.ts"), types)?;
    Ok(fs::write(folder.join("codecs.ts"), codecs)?)
}

fn constant(scope: Scope, ItemConst { ident, attrs, expr, .. }: &ItemConst) -> Result<Declaration> {
    let name = attribute(attrs, "typescript").and_then(|marker| marker.parse_args().ok());
    let value = match &**expr {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => format!("{:?}", text.value()),
        number => scope.evaluate(number)?.to_string(),
    };
    let name: Ident = name.unwrap_or(ident.clone());
    Ok((format!("\n{}export const {name} = {value};\n", docs(attrs, "")), String::new()))
}

/// A function, so that codecs can refer to each other in any order and cost nothing until used.
fn codec(of: &Ident, expression: &str) -> String {
    let name = codec_name(&of.to_string());
    format!("\nexport const {name} = (): codec.Codec<types.{of}> => codec.{expression};\n")
}

fn structure(
    scope: Scope,
    ItemStruct { ident, attrs, fields, .. }: &ItemStruct,
) -> Result<Declaration> {
    let (mut members, mut codecs) = (String::new(), Vec::new());
    for field in fields {
        let own = field.ident.as_ref().with_context(|| format!("{ident} has an unnamed field"))?;
        let name = renamed(&field.attrs)?.unwrap_or_else(|| own.to_string().to_lower_camel_case());
        let Translated { written, codec } = scope.translate(&field.ty)?;
        members += &format!("{}  {name}: {written};\n", docs(&field.attrs, "  "));
        codecs.push(format!("{name}: {codec}"));
    }
    Ok((
        format!("\n{}export interface {ident} {{\n{members}}}\n", docs(attrs, "")),
        codec(ident, &format!("struct({{ {} }})", codecs.join(", "))),
    ))
}

fn enumeration(
    scope: Scope,
    ItemEnum { ident, attrs, variants, .. }: &ItemEnum,
) -> Result<Declaration> {
    let (mut names, mut members, mut codecs, mut first) =
        (Vec::new(), String::new(), Vec::new(), 0);
    for (index, variant) in (0..).zip(variants) {
        if let Some((_, tag)) = &variant.discriminant {
            let tag = scope.evaluate(tag)?;
            first = if index == 0 { tag } else { first };
            ensure!(tag == first + index, "the tags of {ident} are not consecutive");
        }
        let name = renamed(&variant.attrs)?.unwrap_or(variant.ident.to_string().to_kebab_case());
        let field = variant.fields.iter().next().map_or(parse_quote!(()), |it| it.ty.clone());
        let Translated { written, codec } = scope.translate(&field)?;
        members += &format!("\n  | {{ kind: '{name}'; value: {written} }}");
        codecs.push(format!("'{name}': {codec}"));
        names.push(format!("'{name}'"));
    }
    if variants.iter().any(|variant| !variant.fields.is_empty()) {
        let declared = format!("\n{}export type {ident} ={members};\n", docs(attrs, ""));
        return Ok((
            declared,
            codec(ident, &format!("union({{ {} }}, {first})", codecs.join(", "))),
        ));
    }
    let all = format!("{}S", ident.to_string().to_shouty_snake_case());
    let (docs, union, list) = (docs(attrs, ""), names.join(" | "), names.join(", "));
    Ok((
        format!(
            "\n{docs}export type {ident} = {union};\nexport const {all}: readonly {ident}[] = [{list}];\n"
        ),
        codec(ident, &format!("choice(types.{all}, {first})")),
    ))
}

/// Its method in a type, and its entry in a table of codecs.
fn binding(scope: Scope, ItemFn { attrs, sig, .. }: &ItemFn) -> Result<Declaration> {
    let name: Ident = attribute(attrs, "binding").context("it is no binding")?.parse_args()?;
    let (mut parameters, mut codecs) = (Vec::new(), Vec::new());
    for input in &sig.inputs {
        let FnArg::Typed(input) = input else { bail!("{name} is a method") };
        let Pat::Ident(parameter) = &*input.pat else { bail!("{name} has an unnamed parameter") };
        let Translated { written, codec } = scope.translate(&input.ty)?;
        parameters
            .push(format!("{}: {written}", parameter.ident.to_string().to_lower_camel_case()));
        codecs.push(codec);
    }
    let ReturnType::Type(_, result) = &sig.output else { bail!("{name} returns no Outcome") };
    let Translated { written, codec } = scope.translate(result)?;
    Ok((
        format!("{}  {name}({}): {written};\n", docs(attrs, "  "), parameters.join(", ")),
        format!("  {name}: () => [[{}], {codec}],\n", codecs.join(", ")),
    ))
}
