//! The macros of `quorate-wire`, which describes them.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Data, DataEnum, DeriveInput, Error, Expr, Fields, Ident, Result, Variant};

/// Derives `Wire`, and makes the build declare the type and its codec in TypeScript.
#[proc_macro_derive(Wire, attributes(wire))]
pub fn derive_wire(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    syn::parse(input).and_then(wire).unwrap_or_else(Error::into_compile_error).into()
}

/// Makes the build declare a constant in TypeScript, under the name in brackets or else its own.
#[proc_macro_attribute]
pub fn typescript(
    _name: proc_macro::TokenStream,
    constant: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    constant
}

fn wire(DeriveInput { ident, generics, data, .. }: DeriveInput) -> Result<TokenStream> {
    let (decode, encode) = match &data {
        Data::Struct(data) => of_struct(&data.fields)?,
        Data::Enum(data) => of_enum(&ident, data),
        Data::Union(_) => return Err(Error::new(ident.span(), "a union has no encoding")),
    };
    Ok(quote! {
        impl<'a> ::quorate_wire::Wire<'a> for #ident #generics {
            fn decode_from(
                reader: &mut ::quorate_wire::Reader<'a>,
                _: usize,
            ) -> Result<Self, ::quorate_wire::Malformed> {
                #decode
            }

            fn encode_into(&self, writer: &mut ::quorate_wire::Writer) {
                #encode;
            }
        }
    })
}

fn of_struct(fields: &Fields) -> Result<(TokenStream, TokenStream)> {
    let names = Vec::from_iter(fields.members());
    let limits = fields.iter().map(|field| limit(&field.attrs)).collect::<Result<Vec<_>>>()?;
    Ok((
        quote!(Ok(Self { #(#names: ::quorate_wire::Wire::decode_from(reader, #limits)?),* })),
        quote!(writer #(.value(&self.#names))*),
    ))
}

fn of_enum(name: &Ident, data: &DataEnum) -> (TokenStream, TokenStream) {
    let (mut decode, mut encode, mut next) = (quote!(let tag = reader.u8()?;), quote!(), quote!(0));
    for Variant { ident, fields, discriminant, .. } in &data.variants {
        let tag = discriminant.as_ref().map_or(next, |(_, tag)| quote!(#tag));
        let field = Vec::from_iter(fields.members());
        let value = Vec::from_iter(field.iter().map(|_| quote!(value)));
        decode.extend(
            quote!(if tag == #tag { return Ok(Self::#ident { #(#field: reader.value()?)* }) }),
        );
        encode.extend(
            quote!(Self::#ident { #(#field: #value)* } => writer.u8(#tag) #(.value(#value))*,),
        );
        next = quote!(#tag + 1);
    }
    let unknown = format!("an unknown {name}");
    (quote!(#decode Err(::quorate_wire::Malformed(#unknown))), quote!(match self { #encode }))
}

fn limit(attributes: &[Attribute]) -> Result<TokenStream> {
    let mut limit = quote!(usize::MAX);
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("wire")) {
        attribute.parse_nested_meta(|option| {
            let value: Expr = option.value()?.parse()?;
            if option.path.is_ident("max") {
                limit = quote!(#value);
            } else if !option.path.is_ident("name") {
                return Err(option.error("the options are `max` and `name`"));
            }
            Ok(())
        })?;
    }
    Ok(limit)
}
