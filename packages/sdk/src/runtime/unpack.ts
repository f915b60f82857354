// Restores an embedded binary. scripts/lib/pack.mjs describes the format.

import { inflate } from '#inflate';

const OPCODES = 256;
const STREAMS = 9;
const HEADER = OPCODES + 4 * STREAMS;
const OFFSETS = 1;
const SIMD_PREFIX = 0xfd;
const LAST_SIMD_ACCESS = 0x0b;
/** An engine optimises a function that is called often sooner than one long loop. */
const OPCODES_PER_CALL = 256;

export async function unpack(embedded: string): Promise<Uint8Array> {
  return interleave(await inflate(embedded));
}

function interleave(packed: Uint8Array): Uint8Array {
  const header = new DataView(packed.buffer, packed.byteOffset, HEADER);
  const next = new Int32Array(STREAMS).fill(HEADER);
  for (let stream = 1; stream < STREAMS; stream++) {
    next[stream] = next[stream - 1]! + header.getUint32(OPCODES + 4 * (stream - 1), true);
  }
  const binary = new Uint8Array(packed.length - HEADER);
  const end = next[1]!;
  let written = 0;
  while (next[0]! < end) {
    written = copyCode(packed, next, Math.min(end, next[0]! + OPCODES_PER_CALL), binary, written);
  }
  binary.set(packed.subarray(next[STREAMS - 1]), written);
  return binary;
}

/** Copies the instructions whose opcodes start before `end`. Gives the new count of bytes written. */
function copyCode(
  packed: Uint8Array,
  next: Int32Array,
  end: number,
  binary: Uint8Array,
  written: number,
): number {
  let at = next[0]!;
  while (at < end) {
    const opcode = (binary[written++] = packed[at++]!);
    let stream = packed[opcode]!;
    if (opcode === SIMD_PREFIX && (binary[written++] = packed[at++]!) <= LAST_SIMD_ACCESS) {
      stream = OFFSETS;
    }
    if (stream === 0) continue;
    if (stream === OFFSETS) binary[written++] = packed[at++]!;
    while ((binary[written++] = packed[next[stream]!++]!) >= 0x80);
  }
  next[0] = at;
  return written;
}
