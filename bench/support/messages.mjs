/** Random messages of 32 bytes. */
export function randomMessages(count) {
  return Array.from({ length: count }, () => crypto.getRandomValues(new Uint8Array(32)));
}
