// The page to which a wallet on another device sends its browser. It shows the short code.

import { WORDS } from '../words.js';

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Your code</title>
<link rel="stylesheet" href="return-style">
<link rel="stylesheet" href="code-style">
<script type="module" src="code-script"></script>
<main>
  <h1>Your code</h1>
  <p role="status">One moment…</p>
  <div hidden>
    <p id="code" translate="no"></p>
    <p>Type it only if the address on that screen is <strong></strong>, and you started this there yourself.</p>
    <p>Never tell it to anyone. If somebody sent you the QR code, close this page: with the code, they could pass as you.</p>
  </div>
</main>
</html>
`;

const STYLE = `#code { margin: 1.5rem 0; font: 700 3rem/1 ui-monospace, monospace }
strong { overflow-wrap: anywhere }
`;

const SCRIPT = `const words = ${JSON.stringify(WORDS)};
const body = new URLSearchParams(location.hash.slice(1));
history.replaceState(null, '', location.pathname);
const { digits, code } = await fetch('reveal', { method: 'POST', body, referrerPolicy: 'strict-origin' }).then(
  (response) => response.json().catch(() => ({})),
  () => ({ code: 'unreachable' }),
);
const write = (selector, text) => (document.querySelector(selector).textContent = text);
if (digits) {
  write('p', 'Type this on the screen that showed the QR code, within two minutes.');
  write('#code', digits.slice(0, 3) + ' ' + digits.slice(3));
  write('strong', location.host);
  document.querySelector('div').hidden = false;
} else write('p', words[Object.hasOwn(words, code) ? code : 'internal']);
`;

export const CODE_FILES = /* @__PURE__ */ new Map([
  ['code', { type: 'text/html', text: PAGE }],
  ['code-style', { type: 'text/css', text: STYLE }],
  ['code-script', { type: 'text/javascript', text: SCRIPT }],
]);
