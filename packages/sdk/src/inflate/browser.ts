import { base64 } from '@scure/base';

export async function inflate(text: string): Promise<Uint8Array> {
  const stream = new Response(base64.decode(text) as Uint8Array<ArrayBuffer>).body;
  const inflated = new Response(stream?.pipeThrough(new DecompressionStream('deflate')));
  return new Uint8Array(await inflated.arrayBuffer());
}
