//! Rust's types and constant expressions in TypeScript.

use anyhow::{Context, Result, bail};
use heck::ToLowerCamelCase;
use syn::{BinOp, Expr, ExprLit, GenericArgument, Item, Lit, Path, PathArguments, Type};

use super::sources::{Scope, derives_wire, last_name};

pub struct Translated {
    /// The type in TypeScript.
    pub written: String,
    /// An expression for its codec.
    pub codec: String,
}

pub fn codec_name(of: &str) -> String {
    format!("{}Codec", of.to_lower_camel_case())
}

fn built_in(written: &str, codec: &str) -> Translated {
    Translated { written: written.into(), codec: format!("codec.{codec}") }
}

impl Scope<'_> {
    pub fn translate(self, rust: &Type) -> Result<Translated> {
        Ok(match rust {
            Type::Reference(reference) => self.translate(&reference.elem)?,
            Type::Tuple(tuple) if tuple.elems.is_empty() => built_in("void", "nothing"),
            Type::Slice(slice) if is_byte(&slice.elem) => built_in("Uint8Array", "bytes"),
            Type::Array(array) if is_byte(&array.elem) => {
                built_in("Uint8Array", &format!("array({})", self.evaluate(&array.len)?))
            }
            Type::Path(named) => self.translate_named(&named.path)?,
            _ => bail!("a type cannot cross the boundary"),
        })
    }

    fn translate_named(self, path: &Path) -> Result<Translated> {
        let name = last_name(path);
        Ok(match name.as_str() {
            "bool" => built_in("boolean", "flag"),
            "u8" | "u32" | "u64" | "i64" => built_in("number", &name),
            "usize" => built_in("number", "u32"),
            "str" | "String" => built_in("string", "text"),
            "Rest" => match self.translate(argument(path)?)?.written.as_str() {
                "string" => built_in("string", "restText"),
                bytes => built_in(bytes, "restBytes"),
            },
            "Outcome" => self.translate(argument(path)?)?,
            "Vec" if is_byte(argument(path)?) => built_in("Uint8Array", "bytes"),
            "Vec" => {
                let Translated { written, codec } = self.translate(argument(path)?)?;
                built_in(&format!("readonly ({written})[]"), &format!("list({codec})"))
            }
            "Option" => {
                let Translated { written, codec } = self.translate(argument(path)?)?;
                built_in(&format!("{written} | undefined"), &format!("option({codec})"))
            }
            _ => {
                let (scope, alias) = self.find(&name, |item| match item {
                    Item::Type(alias) if alias.ident == name => Some(Some(&alias.ty)),
                    Item::Struct(it) if it.ident == name && derives_wire(&it.attrs) => Some(None),
                    Item::Enum(it) if it.ident == name && derives_wire(&it.attrs) => Some(None),
                    _ => None,
                })?;
                match alias {
                    Some(alias) => scope.translate(alias)?,
                    None => Translated { codec: format!("{}()", codec_name(&name)), written: name },
                }
            }
        })
    }

    pub fn evaluate(self, expression: &Expr) -> Result<u64> {
        Ok(match expression {
            Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) => number.base10_parse()?,
            Expr::Paren(inner) => self.evaluate(&inner.expr)?,
            Expr::Path(constant) => {
                let name = last_name(&constant.path);
                let (scope, value) = self.find(&name, |item| match item {
                    Item::Const(constant) if constant.ident == name => Some(&constant.expr),
                    _ => None,
                })?;
                scope.evaluate(value)?
            }
            Expr::Binary(binary) => {
                let (left, right) = (self.evaluate(&binary.left)?, self.evaluate(&binary.right)?);
                match binary.op {
                    BinOp::Add(_) => left + right,
                    BinOp::Sub(_) => left - right,
                    BinOp::Mul(_) => left * right,
                    BinOp::Shl(_) => left << right,
                    _ => bail!("a constant uses an operator other than + - * and <<"),
                }
            }
            Expr::MethodCall(call) if call.method == "div_ceil" => {
                self.evaluate(&call.receiver)?.div_ceil(self.evaluate(&call.args[0])?)
            }
            _ => bail!("a constant is not plain arithmetic"),
        })
    }
}

fn is_byte(rust: &Type) -> bool {
    matches!(rust, Type::Path(named) if named.path.is_ident("u8"))
}

/// The `T` of `Name<T>`.
fn argument(path: &Path) -> Result<&Type> {
    let last = path.segments.last().context("a path is empty")?;
    if let PathArguments::AngleBracketed(brackets) = &last.arguments
        && let Some(GenericArgument::Type(argument)) = brackets.args.first()
    {
        return Ok(argument);
    }
    bail!("{} lacks its type", last.ident)
}
