import { fromHex, QuorateError, Reader, toHex, Writer } from '@quorate/sdk/internal/runtime';

import { isPublicKey, listKeys } from './keys.js';
import type { Message } from './state.js';

const VERSION = 1;
const MAX_DEPOSIT_LENGTH = 100;
/** Above the size of a statement. */
const MAX_FIELD_BYTES = 640;

export function encodeMessage(message: Message): Uint8Array {
  const { revision, keys, ready, quit, locktimes, deposit, round } = message;
  const writer = new Writer().u8(VERSION).u32(revision);
  for (const key of listKeys(keys)) writer.array(fromHex(key));
  writer.flag(ready).flag(quit);
  writer.optional(locktimes, (_, { chooser, counterparty }) =>
    writer.u32(chooser).u32(counterparty),
  );
  writer.optional(deposit, (_, id) => writer.text(id));
  writer.optional(round, (_, { number, statement, bindings, preSignature }) => {
    writer.u8(number);
    for (const field of [statement, bindings.chooser, bindings.counterparty])
      writer.bytes(fromHex(field));
    writer.optional(preSignature, (_, hex) => writer.array(fromHex(hex)));
  });
  return writer.finish();
}

export function decodeMessage(bytes: Uint8Array): Message {
  return Reader.whole(bytes, (reader) => {
    const checked = (text: string, valid: (text: string) => boolean): string => {
      if (valid(text)) return text;
      throw new QuorateError('malformed', 'The message has a field that is not valid.');
    };
    const key = (): string => checked(toHex(reader.array(33)), isPublicKey);
    const field = (): string =>
      checked(toHex(reader.bytes()), ({ length }) => length <= 2 * MAX_FIELD_BYTES);
    reader.version(VERSION);
    return {
      revision: reader.u32(),
      keys: { funder: key(), claimer: key(), account: key() },
      ready: reader.flag(),
      quit: reader.flag(),
      locktimes: reader.optional(() => ({ chooser: reader.u32(), counterparty: reader.u32() })),
      deposit: reader.optional(() =>
        checked(reader.text(), ({ length }) => length <= MAX_DEPOSIT_LENGTH),
      ),
      round: reader.optional(() => ({
        number: reader.u8(),
        statement: field(),
        bindings: { chooser: field(), counterparty: field() },
        preSignature: reader.optional(() => toHex(reader.array(64))),
      })),
    };
  });
}
