// Cuts a binary into parts, so that an app which calls only some of its bindings downloads only their
// code, and one which calls all downloads nothing twice. packages/sdk/src/runtime/overlay.ts joins them.
//
// The base is the whole binary with a stub in place of each function that another part has. Any
// other part has only a code section, with its functions, and stubs in place of the others.

/** A body of three bytes: no locals, `unreachable`, `end`. */
const STUB = Buffer.of(3, 0, 0, 0x0b);
const HEADER_BYTES = 8;
const CODE_SECTION = 10;

/**
 * `needs` says for each use of the binary which functions it runs, counted without the imported ones.
 * Each use gets a part with what it alone runs. The `base` has what several do, and `rest` what none does.
 */
export function cut(binary, needs) {
  const { start, end, bodies } = readCode(binary);
  const section = (isKept) => {
    const kept = bodies.map((body, index) => {
      return isKept(needs.filter((needed) => needed[index])) ? body : STUB;
    });
    const contents = Buffer.concat([encodeNumber(bodies.length), ...kept]);
    return Buffer.concat([Buffer.of(CODE_SECTION), encodeNumber(contents.length), contents]);
  };
  const part = (isKept) => Buffer.concat([binary.subarray(0, HEADER_BYTES), section(isKept)]);
  const base = (isKept) =>
    Buffer.concat([binary.subarray(0, start), section(isKept), binary.subarray(end)]);
  return {
    base: base((users) => users.length > 1),
    uses: needs.map((needed) => ({
      part: part((users) => users.length === 1 && users[0] === needed),
      joined: base((users) => users.length > 1 || users[0] === needed),
    })),
    rest: part((users) => users.length === 0),
  };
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
