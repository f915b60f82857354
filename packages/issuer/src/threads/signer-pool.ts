import { StepQueue } from './step-queue.js';
import { release, type Thread } from './thread.js';

/** One thread's copy of the node's signer. */
export interface ThreadSigner {
  readonly thread: Thread;
  readonly signer: number;
  readonly queue: StepQueue;
  /** The requests that it has been given and has not finished. */
  sessions: number;
}

/** The signers of one epoch, one on each thread, with the same shares and the same links. */
export class SignerPool {
  private constructor(private readonly signers: readonly ThreadSigner[]) {}

  static async open(
    threads: readonly Thread[],
    certificate: Uint8Array,
    share: Uint8Array,
    replica: number,
  ): Promise<SignerPool> {
    const open = async (thread: Thread): Promise<ThreadSigner> => ({
      thread,
      signer: await thread.call('signerOpen', certificate, share, replica),
      queue: new StepQueue(thread),
      sessions: 0,
    });
    return new SignerPool(await Promise.all(threads.map(open)));
  }

  leastBusy(): ThreadSigner {
    const work = ({ thread, queue, sessions }: ThreadSigner): number =>
      thread.load + queue.length + sessions;
    return this.signers.reduce((best, each) => (work(each) < work(best) ? each : best));
  }

  /** Each thread takes calls in order, so the link is there for any call made after this one. */
  async attach(link: Uint8Array): Promise<void> {
    await Promise.all(
      this.signers.map(({ thread, signer }) => thread.call('signerAttach', signer, link)),
    );
  }

  unlink(peer: number, replica: number): void {
    for (const { thread, signer } of this.signers) {
      thread.call('signerUnlink', signer, peer, replica).catch(() => undefined);
    }
  }

  close(): void {
    for (const { thread, signer } of this.signers) release(thread, signer);
  }
}
