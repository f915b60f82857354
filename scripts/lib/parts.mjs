// Cuts a binary in two, so that an app which calls only some of its bindings downloads only their
// code, and one which calls all downloads nothing twice. packages/sdk/src/runtime/overlay.ts joins them.
//
// The first part is the whole binary with a stub in place of each function that it does not need.
// The second has only a code section, with those functions, and stubs in place of the others.

/** A body of three bytes: no locals, `unreachable`, `end`. */
const STUB = Buffer.of(3, 0, 0, 0x0b);
const HEADER_BYTES = 8;
const CODE_SECTION = 10;

/** `isNeeded` says which functions, counted without the imported ones, go into the first part. */
export function cut(binary, isNeeded) {
  const { start, end, bodies } = readCode(binary);
  const section = (inFirst) => {
    const kept = bodies.map((body, index) => (isNeeded(index) === inFirst ? body : STUB));
    const contents = Buffer.concat([encodeNumber(bodies.length), ...kept]);
    return Buffer.concat([Buffer.of(CODE_SECTION), encodeNumber(contents.length), contents]);
  };
  return [
    Buffer.concat([binary.subarray(0, start), section(true), binary.subarray(end)]),
    Buffer.concat([binary.subarray(0, HEADER_BYTES), section(false)]),
  ];
}

/** Where the code section lies, and each function in it with its length. */
export function readCode(binary) {
  let at = HEADER_BYTES;
  const readNumber = () => {
    let value = 0;
    for (let shift = 0, more = true; more; shift += 7) {
      value += (binary.readUInt8(at) & 0x7f) << shift;
      more = binary[at++] >= 0x80;
    }
    return value;
  };
  const readSized = () => {
    const [start, length] = [at, readNumber()];
    return binary.subarray(start, (at += length));
  };
  while (binary.readUInt8(at++) !== CODE_SECTION) readSized();
  const start = at - 1;
  readNumber();
  const bodies = Array.from({ length: readNumber() }, readSized);
  return { start, end: at, bodies };
}

function encodeNumber(value) {
  if (value < 0x80) return Buffer.of(value);
  return Buffer.concat([Buffer.of(value | 0x80), encodeNumber(value >> 7)]);
}
