import type { Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import type { Site } from '../shared/site.js';
import { Button, Form, Input, Screen } from '../ui/index.js';
import { readAddress, type AnyRequest } from './request.js';
import { PresentScreen } from './screen.js';

/** Takes a request that no browser can open, such as the `openid4vp://` address in a QR code. */
export function PasteScreen({ site, wallet }: { site: Site; wallet: Wallet }): VNode {
  const [request, setRequest] = useState<Promise<AnyRequest>>();
  const [fault, setFault] = useState<string>();
  const submit = (values: FormData): void => {
    const address = (values.get('address') as string).trim();
    if (!/^[\w+.-]+:.*\?/.test(address))
      return setFault('That is not a site’s request. Copy all of it.');
    const reading = readAddress(address);
    // The next screen shows a failure.
    reading.catch(() => undefined);
    setRequest(reading);
  };
  return (
    <div class="pasted">
      {request ? (
        <PresentScreen site={site} wallet={wallet} siteRequest={request} />
      ) : (
        <Screen
          title="Answer a site"
          lead="If a site’s QR code or link does not open your wallet, scan or copy it, and paste it here."
          back={{ href: '#/cards', label: 'Your cards' }}
        >
          <Form class="panel stack" onSubmit={submit}>
            <Input
              required
              name="address"
              label="The site’s request"
              hint="It usually starts with openid4vp://. Nothing is shared until you agree."
              error={fault}
              onValue={() => setFault(undefined)}
            />
            <Button type="submit">Continue</Button>
          </Form>
        </Screen>
      )}
    </div>
  );
}
