// What members tell each other of their records, as JSON. Accounts appear only as row keys.

import { z } from 'zod';

import { Topic } from '../mesh/channel.js';
import type { AnswerOf, PeerRpc, QuestionOf } from '../mesh/peer-rpc.js';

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

export const RECORDS = { topic: Topic.records, question, answers, notice };

export type RecordsRpc = PeerRpc<typeof RECORDS>;
export type Question = QuestionOf<typeof RECORDS>;
export type Answer<Q extends Pick<Question, 'type'>> = AnswerOf<typeof RECORDS, Q>;
