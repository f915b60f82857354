// The WebSocket frames between a wallet and an issuer. What they carry is Rust's to judge.

import { DIGEST_BYTES, MAX_ISSUERS, MAX_REQUEST_BYTES } from '../generated/types.js';
import { QuorateError, type ErrorCode } from '../runtime/errors.js';
import { Reader, Writer } from '../runtime/wire.js';

export const FRAME_VERSION = 1;
const MAX_REASON_LENGTH = 500;

/** In the type of a request frame that has a proof. */
const HAS_PROOF = 0x80;
const KEY_BYTES = 65;
const SIGNATURE_BYTES = 64;

export const LEASE_BYTES = 16;
/** The longest frame that an issuer reads: a request at its limit, a header and a proof. */
export const MAX_WALLET_FRAME: number = MAX_REQUEST_BYTES + 64 + KEY_BYTES + SIGNATURE_BYTES;
/** The longest frame that a wallet reads. */
export const MAX_ISSUER_FRAME = 2 ** 18;
/** The code with which an issuer closes a new socket when it has too many. */
export const BUSY_CLOSE = 4429;

export interface RequestFrame {
  /**
   * An `offer` asks for a mask offer, and a `masked` request starts with the number of its lease.
   * `certificates` names an epoch, and asks for a page of those after it.
   */
  type: 'request' | 'enrolment' | 'offer' | 'masked' | 'certificates';
  /** Chosen by the wallet, and repeated in the answer. */
  id: number;
  /** How many milliseconds the wallet will wait, so that the issuer can say in time who is late. */
  patience: number;
  /** The P-256 key that the token is bound to, and its signature on this frame. */
  proof?: { key: Uint8Array; signature: Uint8Array } | undefined;
  request: Uint8Array;
}

/** The first frame on a socket. The issuer sends another whenever its epoch changes. */
export interface GreetingFrame {
  type: 'greeting';
  /** 0 for a node that hands out certificates but does not sign. */
  issuer: number;
  /** Which of the issuer's processes this is, from 1. */
  replica: number;
  epoch: number;
  /** The digest of the issuer's committee certificate. */
  committee: Uint8Array;
  /** The issuer's clock, in Unix seconds. */
  time: number;
}

export interface ReplyFrame {
  type: 'reply';
  id: number;
  reply: Uint8Array;
}

export interface FailureFrame {
  type: 'failure';
  id: number;
  code: ErrorCode;
  reason: string;
  /** The other signers that this issuer holds responsible. */
  blamed: readonly number[];
  /** With `busy`: how many milliseconds the wallet should let pass before it asks again. */
  wait?: number | undefined;
}

export type Frame = RequestFrame | GreetingFrame | ReplyFrame | FailureFrame;

/** The codes that an issuer may report. Any other reads as `internal`. */
const ISSUER_CODES: readonly ErrorCode[] = [
  'banned',
  'busy',
  'expired',
  'invalid-committee',
  'invalid-request',
  'limit-exceeded',
  'misbehaviour',
  'not-enrolled',
  'refused',
  'replayed',
  'timeout',
  'unreachable',
];

const TYPES = [
  'greeting',
  'request',
  'reply',
  'failure',
  'enrolment',
  'offer',
  'masked',
  'certificates',
] as const;
const PROVABLE = ['request', 'enrolment', 'offer', 'masked'] as const;

/** The wait ends the reason, where a wallet that does not look for it still reads a sentence. */
const WAIT = / Try again in (\d{1,7}) ms\.$/;
const WAIT_LENGTH = 25;

/** Takes back the request `id`. An issuer that does not know of this refuses an empty request. */
export function cancellation(id: number): RequestFrame {
  return { type: 'request', id, patience: 0, request: new Uint8Array() };
}

export function encodeFrame(frame: Frame): Uint8Array<ArrayBuffer> {
  const flag = 'request' in frame && frame.proof ? HAS_PROOF : 0;
  const writer = new Writer().u8(FRAME_VERSION).u8(TYPES.indexOf(frame.type) + flag);
  switch (frame.type) {
    case 'greeting':
      writer.u32(frame.issuer).u8(frame.replica).u32(frame.epoch);
      return writer.array(frame.committee).u64(frame.time).finish();
    case 'reply':
      return writer.u32(frame.id).array(frame.reply).finish();
    case 'failure':
      writer
        .u32(frame.id)
        .text(frame.code)
        .text(printable(reasonWithWait(frame)));
      return writer.list(frame.blamed, (_, issuer) => writer.u32(issuer)).finish();
    default:
      writer.u32(frame.id).u32(frame.patience);
      if (frame.proof) writer.array(frame.proof.key).array(frame.proof.signature);
      return writer.array(frame.request).finish();
  }
}

export function decodeFrame(bytes: Uint8Array): Frame {
  return Reader.whole(bytes, (reader): Frame => {
    reader.version(FRAME_VERSION);
    const tag = reader.u8();
    const type = TYPES[tag] ?? PROVABLE.find((each) => TYPES.indexOf(each) + HAS_PROOF === tag);
    switch (type) {
      case 'greeting': {
        const [issuer, replica, epoch] = [reader.u32(), reader.u8(), reader.u32()];
        const committee = reader.array(DIGEST_BYTES);
        return { type, issuer, replica, epoch, committee, time: Number(reader.u64()) };
      }
      case 'reply':
        return { type, id: reader.u32(), reply: reader.rest() };
      case 'failure': {
        const [id, code, reason] = [reader.u32(), reader.text(), printable(reader.text())];
        const blamed = reader.list(MAX_ISSUERS, () => reader.u32());
        const known = ISSUER_CODES.find((candidate) => candidate === code);
        const wait = known === 'busy' && WAIT.exec(reason);
        const frame = { type, id, code: known ?? 'internal', reason, blamed };
        return wait
          ? { ...frame, reason: reason.slice(0, wait.index), wait: Number(wait[1]) }
          : frame;
      }
      case undefined:
        throw new QuorateError('malformed', 'The frame is of an unknown type.');
      default: {
        const head = { type, id: reader.u32(), patience: reader.u32() };
        if (tag < HAS_PROOF) return { ...head, request: reader.rest() };
        const proof = { key: reader.array(KEY_BYTES), signature: reader.array(SIGNATURE_BYTES) };
        return { ...head, proof, request: reader.rest() };
      }
    }
  });
}

function reasonWithWait({ reason, wait }: FailureFrame): string {
  if (wait === undefined) return reason;
  return `${reason.slice(0, MAX_REASON_LENGTH - WAIT_LENGTH)} Try again in ${Math.ceil(wait)} ms.`;
}

/** A reason ends up in logs and terminals, where control characters would not stay text. */
function printable(reason: string): string {
  return reason.slice(0, MAX_REASON_LENGTH).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, ' ');
}
