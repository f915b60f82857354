// The page to which a wallet sends the browser. It brings the code to the server itself, so an answer
// arrives even if the tab that asked has gone. Its parts are files, as `script-src 'self'` demands.

import { CHANNEL } from './protocol.js';
import { WORDS } from './words.js';

/** How long a popup waits for the tab that asked, before it shows the site itself. */
const HEARD_MS = 1500;

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Back from your wallet</title>
<link rel="stylesheet" href="return-style">
<script type="module" src="return-script"></script>
<main>
  <h1>Back from your wallet</h1>
  <p role="status">One moment…</p>
  <a href="/" hidden>Go to the site</a>
</main>
</html>
`;

const STYLE = `:root { color-scheme: light dark; background: Canvas; font: 1rem/1.5 system-ui, sans-serif }
main { max-width: 30rem; margin: 15vh auto 0; padding: 0 1rem }
h1 { font-size: 1.5rem }
`;

const SCRIPT = `const words = ${JSON.stringify(WORDS)};
const body = new URLSearchParams(location.hash.slice(1));
history.replaceState(null, '', location.pathname);
const reply = await fetch('finish', { method: 'POST', body, referrerPolicy: 'strict-origin' }).then(
  (response) => response.json().catch(() => ({})),
  () => ({ code: 'unreachable' }),
);
const code = reply.page ? undefined : Object.hasOwn(words, reply.code) ? reply.code : 'internal';
if (reply.mode !== 'redirect') {
  const [channel, ended] = [new BroadcastChannel('${CHANNEL}'), body.get('state')];
  channel.onmessage = ({ data }) => data.heard === ended && close();
  channel.postMessage({ ended, code });
  if (!code) await new Promise((resolve) => setTimeout(resolve, ${HEARD_MS}));
}
if (code) {
  document.querySelector('p').textContent = words[code];
  document.querySelector('a').hidden = false;
} else location.replace(reply.page);
`;

export const RETURN_FILES = /* @__PURE__ */ new Map([
  ['return', { type: 'text/html', text: PAGE }],
  ['return-style', { type: 'text/css', text: STYLE }],
  ['return-script', { type: 'text/javascript', text: SCRIPT }],
]);

export const RETURN_POLICY = "default-src 'self'; base-uri 'none'; frame-ancestors 'none'";
