/**
 * A script for a profile's pages, for journeys that unlock many times. It answers the page's calls
 * for Argon2id with a hash of their arguments, so no wallet or backup from outside the profile opens.
 */
export function cheapKeys(): void {
  const post = Worker.prototype.postMessage;
  Worker.prototype.postMessage = async function (message, ...rest) {
    if (message.binding !== 'deriveKey') return post.call(this, message, ...rest);
    const key = new Uint8Array(await crypto.subtle.digest('SHA-256', message.encoding));
    // Success, the key's length and the key.
    const answer = Uint8Array.of(1, key.length, 0, 0, 0, ...key);
    const data = { quorate: 'result', id: message.id, answer };
    this.dispatchEvent(new MessageEvent('message', { data }));
  };
}
