import { askWallet, type AskOptions } from '@quorate/sdk/site';

interface Customer {
  nickname: string;
  country: string;
  pseudonym: string;
  visits: number;
}

const NO_ANSWER = 'We have taken no answer. You can try again at any time.';

const byId = (id: string): HTMLElement => document.getElementById(id) as HTMLElement;

interface Visitor {
  wallet: string;
  customer?: Customer;
  deliverTo?: string;
}

/** Reads the session, or with DELETE ends it. */
async function visitor(method = 'GET'): Promise<Visitor> {
  const response = await fetch('/api/visitor', { method }).catch(() => undefined);
  if (!response?.ok) throw new Error('The shop does not answer. Try again later.');
  return (await response.json()) as Visitor;
}

/** A visitor chooses this text, so it is never markup, and cannot reorder the words around it. */
const plain = (text: string): string =>
  text.replace(/[\p{Bidi_Control}\p{Cc}\p{Zl}\p{Zp}]/gu, '\ufffd');

function write(slot: string, text: string): void {
  for (const element of document.querySelectorAll(`[data-slot=${slot}]`))
    element.textContent = plain(text);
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

async function signIn(wallet: string, mode: AskOptions['mode']): Promise<void> {
  say('Go on in your wallet. If you have closed it, you can sign in again.');
  if (await askWallet({ wallet, request: 'sign-in', mode }))
    show((await visitor()).customer).focus();
  else say('Nothing was shared. You can try again at any time.');
}

/** Shows a QR code until the phone has answered, or the visitor closes the dialog. */
async function askPhone(wallet: string, request: string): Promise<boolean> {
  const { askByOpenid4vp } = await import('@quorate/sdk/site/openid4vp');
  const [dialog, cancel] = [byId('phone') as HTMLDialogElement, new AbortController()];
  const { signal } = cancel;
  say('');
  dialog.onclose = () => cancel.abort();
  dialog.showModal();
  try {
    await askByOpenid4vp({ wallet, request, element: byId('phone-steps'), signal });
    return true;
  } catch (error) {
    if (signal.aborted) return false;
    throw error;
  } finally {
    dialog.close();
  }
}

async function offerDelivery(wallet: string): Promise<void> {
  if (!(await askPhone(wallet, 'delivery'))) return say(NO_ANSWER);
  say(`You get free delivery in ${plain((await visitor()).deliverTo ?? '')}.`);
}

async function readArticle(asking: Promise<boolean>): Promise<void> {
  say('Go on in your wallet.');
  if (!(await asking)) return say(NO_ANSWER);
  const response = await fetch('/api/article', { method: 'POST' });
  if (response.status === 403) throw new Error('Your card does not qualify for free articles.');
  if (!response.ok) throw new Error('The shop could not find your article.');
  say(((await response.json()) as { text: string }).text);
}

function onClick(id: string, work: () => Promise<void>): void {
  byId(id).addEventListener('click', () => void work().catch(fail));
}

visitor().then(({ wallet, customer }) => {
  show(customer);
  onClick('sign-in', () => signIn(wallet, 'popup'));
  onClick('sign-in-here', () => signIn(wallet, 'redirect'));
  onClick('read', () => readArticle(askWallet({ wallet, request: 'article' })));
  onClick('read-by-phone', () => readArticle(askPhone(wallet, 'article-by-phone')));
  onClick('delivery', () => offerDelivery(wallet));
  onClick('sign-out', () => visitor('DELETE').then(() => show(undefined).focus()));
}, fail);
