// The one page of the demonstration's provider: its login and its consent.

import { createHash } from 'node:crypto';

import escape from 'escape-html';

import { EARLIEST_BIRTH, today } from './accounts.mjs';

const STYLE = `
  body { font: 1rem/1.5 system-ui, sans-serif; max-width: 26rem; margin: 1.5rem auto; padding: 0 1rem; }
  form, label { display: grid; gap: 0.5rem; grid-template-columns: minmax(0, 1fr); }
  label { gap: 0; }
  button, input { font: inherit; padding: 0.5rem 0.75rem; overflow-wrap: anywhere; }
  button { border: 1px solid; border-radius: 0.5rem; background: none; color: inherit; cursor: pointer; }
  h2, form + form { margin-top: 1.5rem; }`;

export const POLICY = `default-src 'none'; style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'; frame-ancestors 'none'`;

export function signInPage(accounts, { fault, ...typed } = {}) {
  const choice = ([sub, { name, country, birthdate }]) =>
    `<button name="account" value="${sub}"><b><bdi>${escape(name)}</bdi></b><br /><bdi>${escape(country)}</bdi>, born ${birthdate}</button>`;
  const input = (label, name, rules = 'maxlength="200"') =>
    `<label>${label}<input name="${name}" value="${escape(typed[name] ?? '')}" required ${rules} /></label>`;
  return `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1" />
<meta name="color-scheme" content="light dark" />
<title>Demo Login</title>
<style>${STYLE}</style>
<main>
  <h1>Demo Login</h1>
  <p>The wallet asks for your name, address and birth date. Choose a test account to share them. Each account can have cards in one wallet only.</p>
  <form method="post">${accounts.map(choice).join('')}</form>
  <h2>Or make one up</h2>
  ${fault ? `<p role="alert"><b>${fault}</b></p>` : ''}
  <form method="post">
    ${input('Name', 'name')}
    ${input('Country', 'country')}
    ${input('Birth date', 'birthdate', `type="date" min="${EARLIEST_BIRTH}" max="${today()}"`)}
    <button>Sign in with a new account</button>
  </form>
  <form method="post"><button name="cancel" value="yes">Cancel</button></form>
</main>
</html>`;
}
