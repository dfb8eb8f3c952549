import type { Message } from '../../database/OutboxTable';
import { repoKey } from '../../model/repoKey';
import type { Clock } from '../../runtime/Clock';
import { withDeadline } from '../../runtime/withDeadline';
import type { Batch, Channel } from '../telemetry/outbox/Channel';
import { channelOfHost, type ReportLetter } from './postReports';
import type { ReportSender } from './ReportSender';

/** A batch waits this long for a repo. The report that is under way then goes on by itself. */
const PATIENCE_MS = 2_000;
const LOOK_AGAIN_MS = 1_000;
/** Well below the 100 requests that GitHub takes at once. */
const REPOS_AT_ONCE = 20;

type Letters = Array<Message<ReportLetter>>;

/** The reports for one Git host. Each repo's go one after another, and no repo waits for a slow one. */
export class HostChannel implements Channel<ReportLetter> {
  readonly name: string;
  readonly batchSize = 20;
  readonly #busy = new Set<string>();

  constructor(
    host: string,
    private readonly sender: Pick<ReportSender, 'send'>,
    private readonly clock: Clock,
    readonly close: () => void,
  ) {
    this.name = channelOfHost(host);
  }

  async send(batch: Batch<ReportLetter>): Promise<void> {
    const byRepo = new Map<string, Letters>();
    for (const message of batch.messages) {
      const repo = repoKey(message.payload.repo);
      byRepo.set(repo, [...(byRepo.get(repo) ?? []), message]);
    }
    const unsettled = new Set(batch.messages);
    const sending = [...byRepo].map(async ([repo, letters]) => {
      if (this.#busy.has(repo) || this.#busy.size >= REPOS_AT_ONCE) return;
      this.#busy.add(repo);
      try {
        await this.#sendInTurn(batch, letters, unsettled);
      } finally {
        this.#busy.delete(repo);
      }
    });
    try {
      await withDeadline('A repo', PATIENCE_MS, Promise.all(sending));
    } catch (error) {
      if ((error as Error).name !== 'TimeoutError') throw error;
    } finally {
      batch.postpone([...unsettled], LOOK_AGAIN_MS);
      unsettled.clear();
    }
  }

  async #sendInTurn(
    batch: Batch<ReportLetter>,
    letters: Letters,
    unsettled: Set<Letters[number]>,
  ): Promise<void> {
    for (const letter of letters) {
      if (batch.signal.aborted) return;
      const fate = await this.sender.send(letter.payload.id);
      // The batch is over. The letter comes again, and finds the result in its report.
      if (!unsettled.delete(letter)) return;
      if (fate === 'done') batch.done([letter]);
      else if (fate === 'refused')
        batch.drop([letter], 'the Git host has kept refusing it');
      else
        batch.postpone(
          [letter],
          Math.max(fate.retryAt - this.clock.now(), LOOK_AGAIN_MS),
        );
    }
  }
}
