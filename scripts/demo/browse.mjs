// Goes through a provider's pages without a browser.

/**
 * Gives an `authorize` for `signIn`. It follows redirects until one leaves the provider, and posts
 * to each page on the way the fields that `answer` gives for its HTML.
 */
export function authorizeBy(answer) {
  return async (start) => {
    const cookies = new Map();
    let [url, body] = [start, undefined];
    while (url.origin === start.origin) {
      const headers = { cookie: [...cookies.values()].join('; ') };
      const response = await fetch(url, {
        method: body && 'POST',
        body,
        headers,
        redirect: 'manual',
      });
      for (const [pair] of response.headers.getSetCookie().map((line) => line.split(';')))
        cookies.set(pair.split('=')[0], pair);
      const [next, page] = [response.headers.get('location'), await response.text()];
      if (!next && !response.ok)
        throw new Error(`The provider answered ${response.status}: ${page}`);
      [url, body] = next ? [new URL(next, url)] : [url, new URLSearchParams(answer(page))];
    }
    return url;
  };
}
