import { formatAmount, parseAmount, type Asset, type Coins, type Trade } from '@quorate/swap';
import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';

import { Button, Field, Form, go, Input, Screen, useAction } from '../ui/index.js';
import { WithBalances } from './balances.js';
import type { Services } from './engine.js';
import { FailureOrFaucet } from './faucet.js';
import { expectFundsFor } from './funds.js';
import { usePayout } from './payout.js';
import { plainly } from './plain-words.js';
import { roundedUp } from './rounding.js';
import { BACK, OVERVIEW } from './routes.js';
import { duration } from './time.js';
import { TokenNote } from './token-note.js';

/** Far below the engine's limit, since each link is passed on by hand. */
const MAX_LEGS = 10;
const OPEN_SECONDS = 3600;
/** In whole coins, and below the most that an offer can name. */
const MAX_COINS = 10n ** 18n;
const SIDES = ['give', 'take'] as const;

type Side = (typeof SIDES)[number];
type Row = { id: number } & Record<Side, string>;

/** A typed amount at fault. An edit replaces its row, and so ends the complaint. */
class InvalidAmount extends Error {
  constructor(
    readonly row: Row,
    readonly side: Side,
    message: string,
  ) {
    super(message);
  }
}

export function MakeOffer({ services }: { services: Services }): VNode {
  const { demo, account, swaps } = services;
  const directions = demo.assets.flatMap((give) =>
    demo.assets.filter(({ chain }) => chain !== give.chain).map((take) => ({ give, take })),
  );
  const [direction, setDirection] = useState(0);
  const [rows, setRows] = useState<Row[]>([{ id: 0, give: '', take: '' }]);
  const lastId = useRef(0);
  const action = useAction();
  const payout = usePayout(services);
  const assets = directions[direction] as Record<Side, Asset>;
  const invalid = action.error instanceof InvalidAmount ? action.error : undefined;
  const isBatch = rows.length > 1;

  const submit = async (): Promise<void> => {
    const least = async ({ chain, token }: Asset): Promise<bigint> =>
      token ? 0n : demo.chain(chain).minimum();
    const [give, take] = await plainly(demo, Promise.all([least(assets.give), least(assets.take)]));
    const legs = rows.map((row) => tradeOf(row, assets, { give, take }));
    const addresses = payout.read();
    if (!addresses) return;
    await expectFundsFor(services, legs);
    const { relay, timing } = demo.settings;
    const times = { expiresIn: OPEN_SECONDS, patience: timing.margin };
    await plainly(demo, swaps.offer({ legs, addresses, relay, advance: true, ...times }));
    go(OVERVIEW);
  };
  const amounts = (row: Row): VNode => (
    <div class="pair">
      {SIDES.map((side) => (
        <Input
          label={`You ${side === 'give' ? 'give' : 'get'} (${assets[side].symbol})`}
          inputMode="decimal"
          value={row[side]}
          error={invalid?.row === row && invalid.side === side ? invalid.message : undefined}
          onValue={(text) =>
            setRows((all) => all.map((one) => (one.id === row.id ? { ...one, [side]: text } : one)))
          }
        />
      ))}
    </div>
  );

  return (
    <Screen
      title="Make an offer"
      back={BACK}
      lead="Name your price, and get a link for the other side. Nothing is paid until they accept."
    >
      <WithBalances services={services}>
        <Form class="panel stack" onSubmit={() => action.run(submit)}>
          <Field label="Direction">
            {(control) => (
              <select
                {...control}
                onChange={(event) => setDirection(event.currentTarget.selectedIndex)}
              >
                {directions.map(({ give, take }) => (
                  <option>{`Give ${give.symbol}, get ${take.symbol}`}</option>
                ))}
              </select>
            )}
          </Field>
          {rows.map((row, k) =>
            isBatch ? (
              <div key={row.id} class="leg stack tight" role="group" aria-label={`Swap ${k + 1}`}>
                <div class="row apart">
                  <strong>Swap {k + 1}</strong>
                  <Button
                    kind="quiet"
                    small
                    aria-label={`Remove swap ${k + 1}`}
                    onClick={() => setRows(rows.filter((other) => other !== row))}
                  >
                    Remove
                  </Button>
                </div>
                {amounts(row)}
              </div>
            ) : (
              amounts(row)
            ),
          )}
          <p class="hint">
            {isBatch
              ? `Each swap gets its own link, open for ${duration(OPEN_SECONDS)}. The batch starts when all are accepted, expired or left out, and settles under one secret.`
              : `The link is open for ${duration(OPEN_SECONDS)}. To swap with several people at once, add a counterparty for each.`}
          </p>
          <TokenNote demo={demo} coins={[assets.give, assets.take]} />
          {payout.field}
          {!invalid && <FailureOrFaucet account={account} action={action} />}
          <div class="row">
            <Button type="submit" busy={action.busy}>
              {isBatch ? `Create ${rows.length} offers` : 'Create offer'}
            </Button>
            <Button
              kind="quiet"
              icon="plus"
              disabled={rows.length >= MAX_LEGS}
              onClick={() => setRows([...rows, { id: ++lastId.current, give: '', take: '' }])}
            >
              Add a counterparty
            </Button>
          </div>
        </Form>
      </WithBalances>
    </Screen>
  );
}

function tradeOf(row: Row, assets: Record<Side, Asset>, least: Record<Side, bigint>): Trade {
  const coinsOf = (side: Side): Coins => {
    let amount: bigint;
    try {
      amount = parseAmount(row[side], assets[side]);
    } catch (error) {
      throw new InvalidAmount(row, side, (error as Error).message);
    }
    if (amount === 0n) throw new InvalidAmount(row, side, 'Type an amount above zero.');
    if (amount > MAX_COINS * 10n ** BigInt(assets[side].decimals))
      throw new InvalidAmount(row, side, 'That amount is too large.');
    if (amount < least[side]) {
      const text = formatAmount(roundedUp(least[side]), assets[side]);
      throw new InvalidAmount(row, side, `Fees would eat so little. Type at least ${text}.`);
    }
    return { ...assets[side], amount };
  };
  return { give: coinsOf('give'), take: coinsOf('take') };
}
