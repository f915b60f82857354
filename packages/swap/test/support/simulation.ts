// One swap or batch under faults that a seed picks.
//
// The invariant: an honest party that keeps its stated deadlines ends each leg with the other's coins
// or its own. A chooser has no deadline while none of its claims has reached a node.

import { Thief } from './cheats.js';
import { DRIFT, HOUR } from './memory-chain.js';
import { MemoryWorld, STEP, type User } from './memory-world.js';

const LONGEST_ABSENCE = 70 * HOUR;
/** Both locks open before this, and from then on nothing goes wrong. */
const CALM = 85 * HOUR;
const END = 110 * HOUR;
const EFFECTS = ['write', 'wrote', 'broadcast', 'sent'];

export class SeededRandom {
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }

  /** From 0 up to 1. */
  next(): number {
    let bits = (this.#state = (this.#state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  pick<T>(items: readonly T[]): T {
    return items[Math.floor(this.next() * items.length)];
  }
}

/** An honest user with bad luck. */
class HonestUser {
  #backAt = 0;
  #troubleUntil = 0;
  #trouble: string | undefined;
  readonly #backups = [];
  /** What the user finds a little after restoring an old copy. */
  #findNewest: (() => Promise<unknown>) | undefined;
  #luck;

  constructor(
    private readonly world: MemoryWorld,
    readonly user: User,
    private readonly random: SeededRandom,
    private readonly note: (fault: string) => void,
  ) {
    const rate = (most) => random.pick([0, most / 3, most]);
    this.#luck = { crash: rate(0.06), leave: rate(0.04), restore: rate(0.08), trouble: rate(0.1) };
    user.view.hidesMempool = random.chance(0.3);
    user.onEvent = (name, subject) => this.#onEvent(name, subject);
  }

  async beforeStep(isCalm: boolean): Promise<void> {
    const { user, random } = this;
    if (isCalm) this.#luck = { crash: 0, leave: 0, restore: 0, trouble: 0 };
    if (user.isDead && Date.now() >= this.#backAt) await this.#safely(() => user.open());
    if (user.isDead) return;
    const findNewest = this.#findNewest;
    this.#findNewest = undefined;
    if (findNewest) return this.#safely(findNewest);
    if (user.swap.runner.isFinished) return;
    this.#backups.push(await user.backUp());
    if (Date.now() >= this.#troubleUntil) {
      const isHit = this.#trouble === undefined && random.chance(this.#luck.trouble);
      this.#trouble = isHit ? random.pick(['lag', 'outage', 'flaky', 'full disk']) : undefined;
      this.#troubleUntil = Date.now() + random.pick([STEP, 2 * STEP]);
      user.view.lag = this.#trouble === 'lag' ? random.pick([1, 2, 5]) : 0;
      if (isHit) this.note(this.#trouble);
    }
    if (random.chance(this.#luck.leave)) this.#leave('absence');
    else if (random.chance(this.#luck.restore)) await this.#safely(() => this.#restore());
  }

  /** The user tries again until it works, so no fault is dealt meanwhile. */
  async #safely(work): Promise<void> {
    const { onEvent } = this.user;
    this.user.onEvent = () => undefined;
    await work();
    this.user.onEvent = onEvent;
  }

  #onEvent(name, subject): void {
    const { random } = this;
    // The moments before the first claim matter most, and are few.
    const isClaim = subject?.kind === 'claim' || subject?.legs?.some(({ revealed }) => revealed);
    const isCritical = isClaim && !this.world.chains[1].hasSeenClaim && this.#luck.crash > 0;
    if (
      EFFECTS.includes(name) &&
      !this.#findNewest &&
      random.chance(isCritical ? 0.3 : this.#luck.crash)
    )
      return this.#leave(`crash at ${name}`);
    const fails = {
      outage: name !== 'write' && name !== 'wrote',
      flaky: name !== 'write' && name !== 'wrote' && random.chance(0.3),
      'full disk': name === 'write',
    };
    if (fails[this.#trouble]) throw new Error(this.#trouble);
  }

  #leave(fault: string): void {
    const { user, random, world } = this;
    const wanted =
      Date.now() +
      random.pick(user.revealed ? [0, 1] : [0, 0, 0.1, 1]) * random.next() * LONGEST_ABSENCE;
    const isChooser = user === world.users[0];
    // One whose claim is out is told to stay.
    const deadline = isChooser
      ? world.chains[1].hasSeenClaim && Date.now()
      : user.status?.next.by?.getTime();
    this.#backAt = Math.min(wanted, (deadline || Infinity) - STEP, world.began + CALM);
    this.note(fault);
    user.kill();
  }

  /** Loses the wallet, and restores an old copy first. */
  async #restore(): Promise<void> {
    const { user, random, world } = this;
    const [newest, files] = [await user.backUp(), [...user.files]];
    const byFile = files.length > 0 && random.chance(0.4);
    await user.replaceWallet();
    await (byFile
      ? user.swaps.restore(random.pick(files))
      : user.import(random.pick(this.#backups)));
    if (random.chance(0.7)) world.boxes.clear();
    // A counterparty's last file is enough. A chooser's needs the relay, which has just lost all.
    const lastFile = user !== world.users[0] && random.chance(0.4) && files.at(-1);
    this.#findNewest = () => (lastFile ? user.swaps.restore(lastFile) : user.import(newest));
    this.note(byFile ? 'old file' : 'old backup');
  }
}

export async function simulate(seed: number, { dropsLegs = true } = {}) {
  const [random, world] = [new SeededRandom(seed), new MemoryWorld()];
  const faults: string[] = [];
  const note = (who) => (fault) =>
    void faults.push(`${(Date.now() - world.began) / HOUR} h, ${who}: ${fault}`);
  world.paces = world.chains.map(() => HOUR * random.pick([1 / DRIFT, 1, DRIFT]));
  for (const chain of world.chains) chain.mine(10);
  const users = await world.start(random.pick([1, 1, 1, 2, 3]));
  const [honestUsers, thieves] = [[], []];
  const isChooserHonest = random.chance(0.75);
  for (const [k, user] of users.entries()) {
    if (k === 0 ? isChooserHonest : !isChooserHonest || random.chance(0.5)) {
      honestUsers.push(new HonestUser(world, user, random, note(`user ${k}`)));
      continue;
    }
    thieves.push(new Thief(world, user, world.began + random.next() * 60 * HOUR));
    const habit = k > 0 && random.pick(['never pays', 'withholds', 'steals', 'steals', 'steals']);
    user.pays = habit !== 'never pays';
    if (habit === 'withholds') withhold(user);
    note(`user ${k}`)(habit || 'steals');
  }

  // A stream of its own, so that a seed deals the same faults with and without the drops.
  const whim = new SeededRandom(~seed);
  const [impatience, drops] = [dropsLegs && isChooserHonest && whim.chance(0.6), [] as string[]];
  const faultRate = random.pick([0, 0.03, 0.1]);
  const isDone = ({ user }) => !user.isDead && user.swap.runner.isFinished;
  for (let quiet = 0; quiet < 2 && Date.now() < world.began + END;) {
    const isCalm = Date.now() > world.began + CALM;
    for (const honest of honestUsers) await honest.beforeStep(isCalm);
    for (const chain of world.chains)
      disturb(chain, random, isCalm ? 0 : faultRate, note(chain.id));
    for (const thief of thieves) await thief.act();
    if (impatience && !isCalm) await dropAtRandom(users[0], whim, drops, note('user 0'));
    await world.step();
    quiet = honestUsers.every(isDone) ? quiet + 1 : 0;
  }
  const ends = honestUsers.flatMap(({ user }) => user.stages);
  const losses = honestUsers.flatMap(({ user }) => lossesOf(user, `user ${users.indexOf(user)}`));
  await world.close();
  return { seed, ends, losses, faults, drops };
}

/** Tries any leg at any stage, so that the engine must refuse where it is not safe. */
async function dropAtRandom(
  user: User,
  random: SeededRandom,
  drops: string[],
  note,
): Promise<void> {
  if (user.isDead || user.stages.length < 2) return;
  const leg = Math.floor(random.next() * user.stages.length);
  const stage = user.stages[leg];
  // Signing is short, and matters most.
  if (!random.chance(stage === 'signing' || stage === 'claiming' ? 0.7 : 0.05)) return;
  await user.swap.dropLeg(leg).then(
    () => (drops.push(stage), note(`drops leg ${leg} while ${stage}`)),
    () => undefined,
  );
}

function withhold(user: User): void {
  const { onEvent } = user;
  user.onEvent = (name, subject) => {
    if (name === 'write') for (const round of subject.legs[0].rounds) delete round.released;
    onEvent(name, subject);
  };
}

function disturb(chain, random: SeededRandom, rate: number, note): void {
  if (chain.fee > 1 && random.chance(0.15)) chain.fee = 1;
  if (!random.chance(rate)) return;
  const fault = random.pick(['reorganisation', 'fee spike', 'eviction']);
  if (fault === 'reorganisation') chain.reorganise({ keepSpends: random.chance(0.5) });
  if (fault === 'fee spike') chain.fee = random.pick([20, 5000]);
  if (fault === 'eviction') chain.forgetSpends();
  note(fault);
}

/** Judges by the chains, and by every payment that the user made, whatever its engine remembers. */
function lossesOf(user: User, name: string): string[] {
  const isMined = (kind) => (deposit) => deposit?.spend?.kind === kind && deposit.spend.depth > 0;
  const losses = user.payments.flatMap(({ own, theirs }, k) =>
    own.every(isMined('refund')) || theirs.some(isMined('claim'))
      ? []
      : [`${name} lost payment ${k}`],
  );
  return user.swap.runner.isFinished ? losses : [...losses, `${name} never ended: ${user.stages}`];
}
