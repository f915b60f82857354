import { askWallet } from './ask-wallet.js';

interface Customer {
  nickname: string;
  country: string;
  pseudonym: string;
  visits: number;
}

const byId = (id: string): HTMLElement => document.getElementById(id) as HTMLElement;

async function call<T>(path: string, body?: unknown): Promise<T> {
  const post = { method: 'POST', headers: { 'Content-Type': 'application/json' } };
  const response = await fetch(path, body ? { ...post, body: JSON.stringify(body) } : {}).catch(
    () => Promise.reject(new Error('The shop does not answer. Try again later.')),
  );
  const answer = (await response.json()) as T & { error?: string };
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** A visitor chooses this text, so it is never markup, and cannot reorder the words around it. */
function write(slot: string, text: string): void {
  const safe = text.replace(/[\p{Bidi_Control}\p{Cc}\p{Zl}\p{Zp}]/gu, '\ufffd');
  for (const element of document.querySelectorAll(`[data-slot=${slot}]`))
    element.textContent = safe;
}

function say(text: string, isError = false): void {
  byId('status').textContent = text;
  byId('status').classList.toggle('fault', isError);
}

function fail(error: unknown): void {
  say((error as Error).message, true);
}

function show(customer: Customer | undefined): HTMLElement {
  byId('signed-out').hidden = customer !== undefined;
  byId('signed-in').hidden = customer === undefined;
  say('');
  if (!customer) return byId('signed-out-title');
  write('greeting', customer.visits > 1 ? 'Welcome back' : 'Welcome');
  write('nickname', customer.nickname);
  write('country', customer.country);
  write('pseudonym', `${customer.pseudonym.slice(0, 12)}…`);
  write('visits', String(customer.visits));
  return byId('signed-in-title');
}

async function signIn(wallet: string): Promise<void> {
  say('Waiting for your wallet, in its own window…');
  const getRequest = async (): Promise<string> => JSON.stringify(await call('/api/request', {}));
  const presentation = await askWallet(wallet, getRequest);
  if (presentation === undefined) return say('Nothing was shared. You can try again at any time.');
  say('Checking your card…');
  show(await call<Customer>('/api/presentation', presentation)).focus();
}

function onClick(id: string, work: () => Promise<void>): void {
  const button = byId(id);
  button.addEventListener('click', () => {
    // Disabling the button would take the keyboard's focus from it.
    if (button.hasAttribute('aria-disabled')) return;
    button.setAttribute('aria-disabled', 'true');
    work()
      .catch(fail)
      .finally(() => button.removeAttribute('aria-disabled'));
  });
}

call<{ wallet: string; customer?: Customer }>('/api/visitor').then(({ wallet, customer }) => {
  show(customer);
  onClick('sign-in', () => signIn(wallet));
  onClick('sign-out', () => call('/api/sign-out', {}).then(() => show(undefined).focus()));
}, fail);
