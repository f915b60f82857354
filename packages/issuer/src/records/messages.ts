// What members tell each other of their records, as JSON. Accounts appear only as row keys.

import { z } from 'zod';

import { newerRelease } from '../release.js';

/** The most entries in one answer. */
export const MAX_ENTRIES = 500;

const key = z.string().max(96);
const number = z.int().min(0);
const page = <T>(entry: z.ZodType<T>): z.ZodType<T[]> => z.array(entry).max(MAX_ENTRIES);
/** The last that a `Date` can hold. */
const time = number.max(8.64e15);
const debit = z.object({ meter: key, ticket: key, time, expires: number });

const question = z.discriminatedUnion('type', [
  z.object({ type: z.literal('meter'), meter: key, skip: number }),
  z.object({ type: z.literal('bindings'), accounts: page(key) }),
  // These are answered only in a handover.
  z.object({ type: z.literal('bound'), after: key }),
  z.object({ type: z.literal('charges'), after: z.tuple([key, number]) }),
  z.object({ type: z.literal('debits'), tickets: page(key) }),
]);

const answers = {
  meter: z.object({ pending: page(key), charged: page(debit) }),
  bindings: page(z.object({ account: key, commitment: key, expires: time, ended: z.boolean() })),
  bound: page(key),
  charges: page(z.object({ meter: key, serial: number, ticket: key })),
  debits: page(debit),
};

const notice = z.discriminatedUnion('type', [
  z.object({ type: z.literal('charged'), debit }),
  z.object({ type: z.literal('audience'), digest: key.nullable() }),
]);

const message = z.union([
  z.object({ id: number, question }),
  z.object({ id: number, answer: z.unknown() }),
  z.object({ notice }),
]);

export type Question = z.infer<typeof question>;
export type Notice = z.infer<typeof notice>;
export type Message = z.infer<typeof message>;
export type Answer<Q extends Pick<Question, 'type'>> = z.infer<(typeof answers)[Q['type']]>;

const TYPES = [...question.options, ...notice.options].map(({ shape }): string => shape.type.value);
const unknownType = z.object({ type: z.string().refine((type) => !TYPES.includes(type)) });
const newerMessage = z.union([
  z.object({ question: unknownType }),
  z.object({ notice: unknownType }),
]);

export function readMessage(bytes: Uint8Array): Message {
  const given: unknown = JSON.parse(Buffer.from(bytes).toString());
  const { data, error } = message.safeParse(given);
  if (data) return data;
  throw newerMessage.safeParse(given).success ? newerRelease('a record of an unknown type') : error;
}

export function readAnswer<Q extends Question>({ type }: Q, given: unknown): Answer<Q> | undefined {
  return answers[type].safeParse(given).data as Answer<Q> | undefined;
}
