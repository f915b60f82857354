// What members tell each other of orders and heads. Bytes are in base64url.

import { z } from 'zod';

import { Topic } from '../mesh/channel.js';
import type { AnswerOf, PeerRpc, QuestionOf } from '../mesh/peer-rpc.js';
import { MAX_ACCOUNT_LENGTH } from '../policy/decide.js';

/** The most orders or approvals in one message, which fit it even with the longest accounts. */
export const PAGE = 40;
export const MAX_DIGESTS = 1000;

const number = z.int().min(0);
const hex = z.string().max(64);
const bytes = z.base64url().max(4400);
const page = <T>(entry: z.ZodType<T>, limit = PAGE): z.ZodType<T[]> => z.array(entry).max(limit);
const approval = z.object({
  account: z.string().max(MAX_ACCOUNT_LENGTH),
  generation: number,
  bar: z.boolean(),
  isWithdrawn: z.boolean(),
});

const question = z.discriminatedUnion('type', [
  z.object({ type: z.literal('digests'), after: number }),
  z.object({ type: z.literal('orders'), end: number, after: hex }),
  z.object({ type: z.literal('sign'), request: z.base64url().max(8192) }),
]);

const answers = {
  digests: page(z.object({ end: number, digest: hex }), MAX_DIGESTS),
  orders: page(bytes),
  sign: z.union([z.object({ reply: bytes }), z.object({ refusal: z.string() })]),
};

const notice = z.discriminatedUnion('type', [
  z.object({ type: z.literal('approvals'), approvals: page(approval) }),
  z.object({ type: z.literal('new-orders'), orders: page(bytes) }),
  /** There are more new orders than one message holds. */
  z.object({ type: z.literal('merge') }),
  z.object({ type: z.literal('head'), head: bytes }),
]);

export const REVOCATION = { topic: Topic.revocation, question, answers, notice };

export type RevocationRpc = PeerRpc<typeof REVOCATION>;
export type Question = QuestionOf<typeof REVOCATION>;
export type Answer<Q extends Pick<Question, 'type'>> = AnswerOf<typeof REVOCATION, Q>;
export type ApprovalChange = z.infer<typeof approval>;
