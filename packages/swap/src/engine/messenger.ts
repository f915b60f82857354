// One leg's traffic on the relay: who accepts, both parties' messages, and our own backup.

import { sha256 } from '@noble/hashes/sha2.js';
import { concat, fromHex, QuorateError, toHex } from '@quorate/sdk/internal/runtime';

import { hasCode } from '../common/errors.js';
import { Box } from '../protocol/box.js';
import { publicKeysOf, sharedSecret } from '../protocol/keys.js';
import { decodeMessage, encodeMessage } from '../protocol/message.js';
import { noticeBox, readNotice, saltOf, signNotice } from '../protocol/notice.js';
import { backupName, hasSigned, isAhead, otherRole } from '../protocol/state.js';
import type { Leg, Message } from '../protocol/state.js';
import type { Terms } from '../protocol/terms.js';
import type { RelayLink } from '../relay/client.js';
import { Acceptances } from './acceptances.js';
import type { LegObservation } from './model/observation.js';

/** What a recovery file from before the funding lacks. */
type Backup = Pick<Leg, 'revision' | 'deposits' | 'rounds'>;

/** The boxes that only the two parties can find. */
type Pair = Record<'inbox' | 'outbox' | 'progress', Box>;

export class LegMessenger {
  readonly #salt: Uint8Array;
  readonly #acceptances: Acceptances;
  readonly #notice: Box;
  readonly #backup: Box;
  /** By the peer's channel key. */
  readonly #pairs = new Map<string, Pair>();
  /** What this process last posted to each box. */
  readonly #sent = new Map<Box, string>();

  constructor(
    private readonly relay: RelayLink,
    private readonly terms: Terms,
    offer: string,
    seed: string,
  ) {
    this.#salt = saltOf(offer);
    this.#acceptances = new Acceptances(relay, this.#salt);
    this.#notice = noticeBox(this.#salt);
    this.#backup = new Box(fromHex(seed), 'backup', this.#salt);
  }

  /**
   * The peer's message, if it is newer than the leg's. One that is damaged is as good as silence.
   *
   * @throws `unsupported-version`
   */
  async readMessage(leg: Leg): Promise<Partial<Leg>> {
    if (leg.channel !== undefined) return this.#readFrom(leg.channel, leg);
    const channels = (await this.#acceptances.read()) ?? [];
    for (const known of this.#pairs.keys())
      if (!channels.includes(known)) this.#pairs.delete(known);
    let fault: Error | undefined;
    for (const channel of channels) {
      const { name } = this.#pairFor(channel).inbox;
      // Until the relay has answered for an earlier one, a later one must wait.
      if (!this.relay.read(name) && !this.relay.isKnown(name)) break;
      // One whom we cannot understand must not hold up the queue.
      const received = await this.#readFrom(channel, leg).catch(
        (error: Error) => void (fault = error),
      );
      if (received?.heard?.quit === false) return received;
    }
    if (fault) throw fault;
    return {};
  }

  /** Whether the relay has answered for the peer's box. */
  isHeard({ channel }: Leg): boolean {
    return channel === undefined || this.relay.isKnown(this.#pairFor(channel).inbox.name);
  }

  /** For a counterparty: whether the chooser has closed the offer to us. */
  async readGone(): Promise<LegObservation['gone']> {
    const { offer, keys } = this.terms;
    const notice = readNotice(await this.#read(this.#notice), this.#salt, offer.channel);
    if (!notice || notice.taker === toHex(keys.channel.publicKey)) return undefined;
    return notice.taker === undefined ? 'withdrawn' : 'taken';
  }

  /** For a counterparty: whether the chooser says that it waits for other legs. */
  async readProgress({ channel }: Leg): Promise<boolean> {
    return channel !== undefined && (await this.#read(this.#pairFor(channel).progress))?.[0] === 1;
  }

  /** A leg that never waits for others posts nothing. */
  async sendProgress({ channel }: Leg, waitsForOthers: boolean): Promise<void> {
    const box = channel === undefined ? undefined : this.#pairFor(channel).progress;
    if (box && (waitsForOthers || this.#sent.has(box)))
      await this.#post(box, String(waitsForOthers), () => Uint8Array.of(Number(waitsForOthers)));
  }

  async #readFrom(channel: string, leg: Leg): Promise<Partial<Leg>> {
    const plain = await this.#read(this.#pairFor(channel).inbox);
    try {
      const heard = plain && decodeMessage(plain);
      return heard && heard.revision > (leg.heard?.revision ?? 0) ? { channel, heard } : {};
    } catch (error) {
      if (hasCode(error, 'unsupported-version'))
        throw new QuorateError(
          'unsupported-version',
          'The other side says that it runs a later release. Stay online until this swap ends, and update afterwards.',
        );
      return {};
    }
  }

  /** For a restored copy: what the original has signed since. */
  async readBackup(leg: Leg): Promise<Partial<Leg>> {
    const plain = await this.#read(this.#backup);
    const backup = plain && (JSON.parse(new TextDecoder().decode(plain)) as Backup);
    return backup && isAhead(backup, leg) ? backup : {};
  }

  /** Gives the leg a new revision if it has something new to post. It must then be stored. */
  revise(leg: Leg): void {
    const content = concat(encodeMessage(this.#message(leg, 0)), encodeBackup(leg, 0));
    const posted = toHex(sha256(content));
    if (posted !== leg.posted) Object.assign(leg, { posted, revision: leg.revision + 1 });
  }

  async send(leg: Leg): Promise<void> {
    const { role, keys } = this.terms;
    if (role === 'chooser' && (leg.channel !== undefined || leg.dropped !== undefined))
      await this.#post(this.#notice, leg.channel ?? '', () =>
        signNotice({ taker: leg.channel }, this.#salt, keys.channel.secretKey),
      );
    if (leg.channel === undefined) return;
    const version = String(leg.revision);
    if (hasSigned(leg))
      await this.#post(this.#backup, backupName(leg), () => encodeBackup(leg, leg.revision));
    await this.#post(this.#pairFor(leg.channel).outbox, version, () =>
      encodeMessage(this.#message(leg, leg.revision)),
    );
    if (role === 'counterparty' && !leg.heard && leg.dropped === undefined)
      await this.#acceptances.join(keys.channel.publicKey);
  }

  /** The `backupName` of what the relay holds from this process. */
  get backedUp(): string | undefined {
    return this.relay.isDelivered(this.#backup.name) ? this.#sent.get(this.#backup) : undefined;
  }

  #message(leg: Leg, revision: number): Message {
    const { role, keys } = this.terms;
    const { locks, deposits, rounds, ready = false, dropped } = leg;
    const round = rounds.at(-1);
    // One that was stored but never sent must not leave late, when their coins may be gone.
    const isOffered = round?.released && dropped === undefined;
    return {
      revision,
      keys: publicKeysOf(keys),
      ready,
      quit: dropped !== undefined,
      locktimes:
        locks && role === 'chooser'
          ? { chooser: locks.own.locktime, counterparty: locks.theirs.locktime }
          : undefined,
      deposit: deposits.own,
      round: round && { ...round, preSignature: isOffered ? round.preSignatures.own : undefined },
    };
  }

  #pairFor(channel: string): Pair {
    const known = this.#pairs.get(channel);
    if (known) return known;
    const { role, keys } = this.terms;
    const secret = sharedSecret(keys.channel, channel);
    const from = (sender: string): Box => new Box(secret, sender, this.#salt);
    const pair = { outbox: from(role), inbox: from(otherRole(role)), progress: from('progress') };
    this.#pairs.set(channel, pair);
    return pair;
  }

  #read(box: Box): Promise<Uint8Array | undefined> {
    return box.open(this.relay.read(box.name));
  }

  async #post(box: Box, version: string, plain: () => Uint8Array): Promise<void> {
    if (this.#sent.get(box) === version) return;
    this.relay.post(box.name, await box.seal(plain()));
    this.#sent.set(box, version);
  }
}

function encodeBackup({ deposits, rounds }: Leg, revision: number): Uint8Array {
  return new TextEncoder().encode(JSON.stringify({ revision, deposits, rounds } satisfies Backup));
}
