// Compresses a binary for embedding. packages/sdk/src/runtime/unpack.ts is the way back.
//
// Base64 hides a binary's repetitions from a server's gzip, so the binary is deflated first.
// Deflate has one code for all bytes, and gains a fifth if opcodes and each kind of operand are
// kept apart. Before deflation the format is:
//
//   [256]   for each opcode, the stream of its operand, or 0 if it has none
//   u32 x9  the lengths of the streams, little-endian
//   streams the opcodes, seven kinds of operand, and what follows the code section
//
// This is no parser: a byte that is mistaken for an opcode costs some space and nothing else.

import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { deflateSync } from 'node:zlib';

import { readCode } from './parts.mjs';

const range = (first, last) => Array.from({ length: last - first + 1 }, (_, k) => first + k);

const OPERANDS = [
  range(0x28, 0x3e), // loads and stores
  [0x20], // local.get
  [0x21, 0x22], // local.set, local.tee
  [0x41], // i32.const
  [0x42], // i64.const
  [0x10], // call
  [0x0c, 0x0d], // br, br_if
];
const OFFSETS = 1;
const SIMD_PREFIX = 0xfd;
const LAST_SIMD_ACCESS = 0x0b;

/** The embedded form of `binary`. Zopfli saves a twelfth over zlib, which is `quick`, and takes seconds. */
export async function pack(binary, quick) {
  const streamOf = new Uint8Array(256);
  for (const [index, opcodes] of OPERANDS.entries()) {
    for (const opcode of opcodes) streamOf[opcode] = index + 1;
  }
  const streams = split(binary, streamOf);
  const lengths = Buffer.alloc(4 * streams.length);
  for (const [index, { length }] of streams.entries()) lengths.writeUInt32LE(length, 4 * index);
  const whole = Buffer.concat([streamOf, lengths, ...streams]);
  if (quick) return deflateSync(whole).toString('base64');
  const worker = new Worker(new URL('zopfli.mjs', import.meta.url), { workerData: whole });
  return Buffer.from((await once(worker, 'message'))[0]).toString('base64');
}

function split(binary, streamOf) {
  const streams = [[], ...OPERANDS.map(() => [])];
  let at = 0;
  const move = (stream) => {
    const byte = binary.readUInt8(at++);
    streams[stream].push(byte);
    return byte;
  };
  for (const { end } = readCode(binary); at < end;) {
    const opcode = move(0);
    const stream =
      opcode === SIMD_PREFIX && move(0) <= LAST_SIMD_ACCESS ? OFFSETS : streamOf[opcode];
    // An alignment follows from its opcode, and so stays beside it.
    if (stream === OFFSETS) move(0);
    if (stream !== 0) while (move(stream) >= 0x80);
  }
  return [...streams.map((bytes) => Buffer.from(bytes)), binary.subarray(at)];
}
