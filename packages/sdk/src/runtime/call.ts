// A typed call as the bytes that cross to Rust, in this thread or another. See `call.rs` in
// quorate-wasm-shared.

import { failureCodec } from '../generated/codecs.js';
import type { BindingCodecs, Bindings, Codec } from './codec.js';
import { QuorateError } from './errors.js';
import { Reader, Writer } from './wire.js';

export interface PreparedCall<Result> {
  name: string;
  /** A copy of the arguments, which may be secret. Whoever passes it on wipes or transfers it. */
  encoding: Uint8Array<ArrayBuffer>;
  /** Gives the result or throws the failure, and wipes `answer`. */
  finish: (answer: Uint8Array) => Result;
}

/** The answer of a call that worked and returns nothing. */
export const emptyAnswer = (): Uint8Array => new Writer().flag(true).finish();

export function prepareCall<B extends Bindings, Name extends keyof B>(
  codecs: BindingCodecs<B>,
  name: Name,
  args: Parameters<B[Name]>,
): PreparedCall<ReturnType<B[Name]>> {
  const [parameters, result] = codecs[name]();
  const writer = new Writer();
  (parameters as Codec<unknown>[]).forEach((codec, index) => codec.write(writer, args[index]));
  const read = (reader: Reader): ReturnType<B[Name]> => {
    if (reader.flag()) return result.read(reader);
    const { code, message, issuer } = failureCodec().read(reader);
    throw new QuorateError(code, message, { issuer });
  };
  return {
    name: String(name),
    encoding: writer.finish(),
    finish(answer) {
      try {
        return Reader.whole(answer, read);
      } finally {
        answer.fill(0);
      }
    },
  };
}
