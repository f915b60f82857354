/** Node has `DecompressionStream` too, but is slow to load it. */
export function inflate(base64: string): Promise<Uint8Array> {
  const zlib = process.getBuiltinModule('node:zlib');
  const { Buffer } = process.getBuiltinModule('node:buffer');
  return Promise.resolve(zlib.inflateSync(Buffer.from(base64, 'base64'), { chunkSize: 2 ** 20 }));
}
