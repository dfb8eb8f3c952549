import { Overtaken } from '../../model/errors/Overtaken';
import type { StageRecord } from '../../model/stages';
import type { WorkResult } from '../../runtime/WorkQueue';
import type { EngineServices } from '../EngineServices';
import type { Promoter } from '../promotion/Promoter';
import type { Background } from './Background';

export interface LoopServices extends EngineServices {
  promoter: Promoter;
  background: Background;
}

export interface TurnResult extends WorkResult {
  /** No work is left. */
  idle?: boolean;
}

/** A stage for the length of one turn. Once anything else has changed it, each method throws `Overtaken`. */
export class HeldStage {
  constructor(
    readonly services: LoopServices,
    public record: StageRecord,
  ) {}

  /** If its transaction then fails, the turn must end: the record is ahead of the database. */
  async save(
    change: Partial<Pick<StageRecord, 'memory' | 'busy' | 'removal'>>,
    store = this.services.store,
  ): Promise<void> {
    const record = await store.stages.save(this.record, change);
    if (!record) throw new Overtaken();
    this.record = record;
  }

  /** Gives the stage another turn, in the lane of that cluster. */
  wake(cluster: string): void {
    const { app, stage, rolloutId } = this.record;
    this.services.wake([{ app, stage, rolloutId, cluster }]);
  }

  async confirm(): Promise<void> {
    if (!(await this.services.store.stages.isCurrent(this.record)))
      throw new Overtaken();
  }
}
