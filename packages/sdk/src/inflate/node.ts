/** Node has `DecompressionStream` too, but is slow to load it. */
export function inflate(base64: string): Promise<Uint8Array> {
  const zlib = process.getBuiltinModule('node:zlib');
  return Promise.resolve(zlib.inflateSync(Buffer.from(base64, 'base64'), { chunkSize: 2 ** 20 }));
}
