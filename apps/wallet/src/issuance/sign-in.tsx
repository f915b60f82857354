import type { Attributes, Provider } from '@quorate/sdk';
import { signIn, type SignIn } from '@quorate/sdk/sign-in';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';

import { codeOf } from '../shared/errors.js';
import type { Site } from '../shared/site.js';
import { Busy, Button } from '../ui/index.js';
import { connect } from './connect.js';
import { Trouble } from './trouble.js';

export interface SignedIn {
  token: SignIn;
  provider: Provider;
  /** The card's values, as far as the provider gives them. */
  known: Attributes;
}

interface Props {
  site: Site;
  type: string;
  providers: Provider[];
  onSignedIn: (signedIn: SignedIn) => void;
}

type State = { provider: Provider } & ({ waiting: AbortController } | { error: unknown });

export function SignInPanel({ site, type, providers, onSignedIn }: Props): VNode {
  const [state, setState] = useState<State>();
  const waiting = state && 'waiting' in state ? state.waiting : undefined;
  useEffect(() => () => waiting?.abort(), [waiting]);

  const start = async (provider: Provider): Promise<void> => {
    const attempt = new AbortController();
    const { signal } = attempt;
    setState({ provider, waiting: attempt });
    const committee = connect(site.file, true, { signal });
    try {
      const walletUrl = new URL('.', location.href);
      const token = await signIn({ committee, provider: provider.id, walletUrl, signal });
      onSignedIn({ token, provider, known: token.attributes(type) });
    } catch (error) {
      if (!signal.aborted) setState(codeOf(error) === 'closed' ? undefined : { provider, error });
    } finally {
      committee.then((connected) => connected.close()).catch(() => undefined);
    }
  };

  if (state && waiting) {
    return (
      <div class="panel stack">
        <Busy>{`Waiting for ${state.provider.name}, in its own window…`}</Busy>
        <Button fit kind="secondary" onClick={() => setState(undefined)}>
          Cancel
        </Button>
      </div>
    );
  }
  return (
    <div class="panel stack">
      <p>Sign in once, and your details are filled in for you. The issuers read what you share.</p>
      {state && 'error' in state && <Trouble site={site} {...state} />}
      {providers.map((provider) => (
        <Button
          kind={providers.length > 1 ? 'secondary' : 'primary'}
          onClick={() => void start(provider)}
        >
          Sign in with {provider.name}
        </Button>
      ))}
    </div>
  );
}
