import type { Preview, Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';

import { IssuanceScreen } from '../issuance/screen.js';
import { useCards } from '../shared/changes.js';
import { codeOf } from '../shared/errors.js';
import type { Site } from '../shared/site.js';
import { Busy, Notice } from '../ui/index.js';
import { CopyScreen } from './copy.js';
import { EndingScreen, type Ending } from './ending.js';
import { End } from './parts.js';
import { isSame, read, type Reading } from './reading.js';
import { isFromOpener, type AnyRequest, type SiteRequest } from './request.js';
import { ShareScreen } from './share.js';
import { Unable, type Errand } from './unable.js';
import './present.css';

interface Props {
  site: Site;
  wallet: Wallet;
  siteRequest: Promise<AnyRequest>;
}

export function PresentScreen({ site, wallet, siteRequest }: Props): VNode {
  const [request, setRequest] = useState<AnyRequest>();
  const [error, setError] = useState<unknown>();
  useEffect(() => void siteRequest.then(setRequest, setError), [siteRequest]);

  if (request && 'fits' in request)
    return <CopyScreen site={site} wallet={wallet} request={request} />;
  if (request) return <Answering site={site} wallet={wallet} request={request} />;
  if (error === undefined && !isFromOpener()) {
    return (
      <End title="One moment">
        <Busy>Getting the site’s list of revoked cards…</Busy>
        <p class="muted">Your wallet checks it on this device. Nothing has been shared.</p>
      </End>
    );
  }
  if (error === undefined) {
    return (
      <End title="Waiting for the site">
        <Busy>Its request has not arrived yet…</Busy>
        <p class="muted">
          If you have reloaded this window or the site, close it and ask again there.
        </p>
      </End>
    );
  }
  if (codeOf(error) === 'invalid-list')
    return <Unable site={site} obstacle={{ kind: 'no-list' }} />;
  if (codeOf(error) === 'unsupported-version')
    return (
      <Unable site={site} obstacle={{ kind: 'unsupported', detail: (error as Error).message }} />
    );
  if (codeOf(error) !== 'unreachable')
    return <Unable site={site} obstacle={{ kind: 'unreadable' }} />;
  return (
    <End title="The site cannot be reached">
      <Notice tone="warn">
        Its window is closed, or its settings keep your wallet from hearing it. Nothing was shared.
      </Notice>
    </End>
  );
}

/** Reads the request anew whenever the stored cards change. */
function Answering(props: Omit<Props, 'siteRequest'> & { request: SiteRequest }): VNode {
  const { site, wallet, request } = props;
  const { cards, error } = useCards(wallet);
  const [{ reading, changes }, setState] = useState<{ reading?: Reading; changes: number }>({
    changes: 0,
  });
  const [errand, setErrand] = useState<Errand>();
  const [ending, setEnding] = useState<Ending>();
  /** What the user has seen or picked. */
  const shown = useRef<Preview>(undefined);
  const [turn, setTurn] = useState(0);
  const [isHeld, hold] = useState(false);
  const readAgain = (): void => setTurn((last) => last + 1);

  useEffect(() => {
    if (!cards || errand || isHeld) return undefined;
    let isLatest = true;
    const wanted = shown.current;
    void read({ site, wallet, request, cards }, wanted).then((next) => {
      if (!isLatest || wanted !== shown.current) return;
      const hasChanged = wanted && 'preview' in next && !isSame(wanted, next.preview);
      if ('preview' in next) shown.current = next.preview;
      setState((last) => ({ reading: next, changes: last.changes + (hasChanged ? 1 : 0) }));
    });
    return () => void (isLatest = false);
  }, [cards, errand, turn, isHeld]);

  if (ending) return <EndingScreen ending={ending} />;
  if (errand) {
    const resume = (): void => {
      setState({ changes: 0 });
      setErrand(undefined);
    };
    const withNewCard = (): void => {
      shown.current = undefined;
      resume();
    };
    return (
      <IssuanceScreen
        {...{ site, wallet, ...errand }}
        back={{ label: 'Back to the request', onClick: resume }}
        next={{ label: 'Continue', onClick: withNewCard }}
      />
    );
  }
  if (error !== undefined) return <Unable {...props} obstacle={{ kind: 'wallet' }} />;
  if (!reading) {
    return (
      <End title="One moment">
        <Busy>Reading the site’s request…</Busy>
      </End>
    );
  }
  if ('obstacle' in reading) return <Unable {...props} {...reading} onErrand={setErrand} />;
  const pick = (preview: Preview): void => {
    shown.current = preview;
    setState({ reading: { ...reading, preview }, changes });
    readAgain();
  };
  return (
    <ShareScreen
      {...{ ...props, reading, changes }}
      onPick={pick}
      onErrand={setErrand}
      onHold={hold}
      onEnd={setEnding}
    />
  );
}
