// Joins the parts of a binary. scripts/lib/parts.mjs describes them.

const HEADER_BYTES = 8;
const CODE_SECTION = 10;
const STUB = [3, 0, 0, 0x0b];

/** `base` with its stubs replaced by the functions of `parts`. */
export function overlay(base: Uint8Array, parts: Uint8Array[]): Uint8Array {
  const own = readCode(base);
  let { bodies } = own;
  for (const added of parts.map(readCode))
    bodies = bodies.map((body, index) => (isStub(body) ? added.bodies[index]! : body));
  const contents = [encodeNumber(bodies.length), ...bodies];
  const pieces = [
    base.subarray(0, own.start),
    encodeNumber(lengthOf(contents)),
    ...contents,
    base.subarray(own.end),
  ];
  const whole = new Uint8Array(lengthOf(pieces));
  pieces.reduce((at, piece) => (whole.set(piece, at), at + piece.length), 0);
  return whole;
}

const isStub = (body: Uint8Array) => STUB.every((byte, at) => byte === body[at]);
const lengthOf = (pieces: ArrayLike<number>[]) => pieces.reduce((sum, it) => sum + it.length, 0);

/** Where the code section lies after its first byte, and each function in it with its length. */
function readCode(binary: Uint8Array): { start: number; end: number; bodies: Uint8Array[] } {
  let at = HEADER_BYTES;
  const readNumber = (): number => {
    const byte = binary[at++]!;
    return byte >= 0x80 ? (byte & 0x7f) + 0x80 * readNumber() : byte;
  };
  const readSized = () => {
    const [start, length] = [at, readNumber()];
    return binary.subarray(start, (at += length));
  };
  while (at < binary.length && binary[at++] !== CODE_SECTION) readSized();
  const start = at;
  readNumber();
  const bodies = Array.from({ length: readNumber() }, readSized);
  return { start, end: at, bodies };
}

function encodeNumber(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...encodeNumber(value >> 7)];
}
