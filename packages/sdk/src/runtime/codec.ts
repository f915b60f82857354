// The parts from which the build composes the codec of each Rust type. They mirror `Wire` in
// quorate-wire. They read only what Rust wrote, so they check no limits.

import { QuorateError } from './errors.js';
import type { Reader, Writer } from './wire.js';

export interface Codec<T> {
  read(reader: Reader): T;
  write(writer: Writer, value: T): unknown;
}

type Codecs<T> = { [Key in keyof T]: Codec<T[Key]> };

/** The functions that a module exports. */
export type Bindings = Record<string, (...args: never[]) => unknown>;

/** For each binding, the codecs of its arguments and that of its result. */
export type BindingCodecs<B extends Bindings> = {
  [Name in keyof B]: () => [Codecs<Parameters<B[Name]>>, Codec<ReturnType<B[Name]>>];
};

export const nothing: Codec<void> = { read: () => undefined, write: () => undefined };
export const flag: Codec<boolean> = { read: (r) => r.flag(), write: (w, value) => w.flag(value) };
export const u8: Codec<number> = { read: (r) => r.u8(), write: (w, value) => w.u8(value) };
export const u32: Codec<number> = { read: (r) => r.u32(), write: (w, value) => w.u32(value) };
export const u64: Codec<number> = { read: (r) => Number(r.u64()), write: (w, n) => w.u64(n) };
export const i64: Codec<number> = {
  read: (reader) => Number(BigInt.asIntN(64, reader.u64())),
  write: (writer, value) => writer.u64(BigInt.asUintN(64, BigInt(value))),
};
export const text: Codec<string> = { read: (r) => r.text(), write: (w, value) => w.text(value) };

/** It reads a copy, since the encoding is wiped, and a view would expose the fields beside it. */
export const bytes: Codec<Uint8Array> = {
  read: (reader) => reader.bytes().slice(),
  write: (writer, value) => writer.bytes(value),
};

export const restBytes: Codec<Uint8Array> = {
  read: (reader) => reader.rest().slice(),
  write: (writer, value) => writer.array(value),
};

export const restText: Codec<string> = {
  read: (reader) => new TextDecoder('utf-8', { ignoreBOM: true }).decode(reader.rest()),
  write: (writer, value) => writer.array(new TextEncoder().encode(value)),
};

export const array = (length: number): Codec<Uint8Array> => ({
  read: (reader) => reader.array(length).slice(),
  write(writer, value) {
    if (value.length === length) return writer.array(value);
    throw new QuorateError('malformed', `A field has ${value.length} bytes, and needs ${length}.`);
  },
});

export const list = <T>(item: Codec<T>): Codec<readonly T[]> => ({
  read: (reader) => reader.list(Infinity, () => item.read(reader)),
  write: (writer, items) => writer.list(items, (_, each) => item.write(writer, each)),
});

export const option = <T>(item: Codec<T>): Codec<T | undefined> => ({
  read: (reader) => reader.optional(() => item.read(reader)),
  write: (writer, value) => writer.optional(value, (_, given) => item.write(writer, given)),
});

export const choice = <T>(names: readonly T[], firstTag: number): Codec<T> => ({
  read: (reader) => names[reader.u8() - firstTag] as T,
  write: (writer, name) => writer.u8(firstTag + names.indexOf(name)),
});

export function union<T extends { kind: string; value: unknown }>(
  variants: Record<T['kind'], Codec<T['value']>>,
  firstTag: number,
): Codec<T> {
  const tag = choice<T['kind']>(Object.keys(variants), firstTag);
  const readAs = (kind: T['kind'], r: Reader) => ({ kind, value: variants[kind].read(r) }) as T;
  return {
    read: (reader) => readAs(tag.read(reader), reader),
    write: (w, { kind, value }) => [
      tag.write(w, kind),
      variants[kind as T['kind']].write(w, value),
    ],
  };
}

export function struct<T>(fields: Codecs<T>): Codec<T> {
  const names = Object.keys(fields) as (keyof T)[];
  return {
    read: (reader) =>
      Object.fromEntries(names.map((name) => [name, fields[name].read(reader)])) as T,
    write: (writer, value) => names.forEach((name) => fields[name].write(writer, value[name])),
  };
}
