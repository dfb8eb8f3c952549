import type { Knex } from 'knex';
import type { WaitForPerson } from '../model/promotion';
import type { RolloutChange } from '../model/tracing/spans';
import { AppTable } from './AppTable';
import { CommitRangeTable } from './CommitRangeTable';
import { CommitReadTable } from './CommitReadTable';
import { DueView } from './DueView';
import { DutyTable } from './DutyTable';
import { isPostgres } from './engine';
import { EventTable } from './EventTable';
import { FiaasTable } from './FiaasTable';
import { FleetView } from './FleetView';
import { FollowingTable } from './FollowingTable';
import { GeneratedTable } from './GeneratedTable';
import { HistoryView } from './HistoryView';
import { HostClaimTable } from './HostClaimTable';
import { HostQuotaTable } from './HostQuotaTable';
import { HostReportTable } from './HostReportTable';
import { InputTable } from './InputTable';
import { KeptChoiceTable } from './KeptChoiceTable';
import { LineTable } from './LineTable';
import { MarkTable } from './MarkTable';
import { NamespaceClaimTable } from './NamespaceClaimTable';
import { OutboxTable } from './OutboxTable';
import { PauseTable } from './PauseTable';
import { ReleaseCommitTable } from './ReleaseCommitTable';
import { ReleaseTable } from './ReleaseTable';
import { RolloutTable } from './RolloutTable';
import { BaselineTable } from './BaselineTable';
import { RunningTable } from './RunningTable';
import { Sealer } from './sealing/Sealer';
import { StageTable } from './StageTable';
import { TraceTables } from './TraceTables';
import { ValueClaimTable } from './ValueClaimTable';
import { VerdictTable } from './VerdictTable';

/** Runs in the transaction in which a release starts to wait for a person. */
export type WaitListener = (wait: WaitForPerson, store: Store) => Promise<void>;

/** Runs in the transaction that stores the change, with that transaction's store. */
export type RolloutListener = (
  change: RolloutChange,
  store: Store,
) => Promise<void>;

interface Listeners {
  rollout: RolloutListener[];
  wait: WaitListener[];
  change: Array<() => void>;
}

/** The plugin's only memory. */
export class Store {
  readonly apps: AppTable;
  readonly commitRanges: CommitRangeTable;
  readonly commitReads: CommitReadTable;
  readonly due: DueView;
  readonly duties: DutyTable;
  readonly events: EventTable;
  readonly fiaas: FiaasTable;
  readonly fleet: FleetView;
  readonly following: FollowingTable;
  readonly generated: GeneratedTable;
  readonly valueClaims: ValueClaimTable;
  readonly history: HistoryView;
  readonly hostClaims: HostClaimTable;
  readonly hostQuotas: HostQuotaTable;
  readonly hostReports: HostReportTable;
  readonly inputs: InputTable;
  readonly keptChoices: KeptChoiceTable;
  readonly line: LineTable;
  readonly marks: MarkTable;
  readonly namespaceClaims: NamespaceClaimTable;
  readonly outbox: OutboxTable;
  readonly pauses: PauseTable;
  readonly releaseCommits: ReleaseCommitTable;
  readonly releases: ReleaseTable;
  readonly rollouts: RolloutTable;
  readonly running: RunningTable;
  readonly baselines: BaselineTable;
  readonly stages: StageTable;
  readonly traces: TraceTables;
  readonly verdicts: VerdictTable;

  constructor(
    private readonly knex: Knex,
    private readonly leaseMs: number,
    /** For what must be stored, and must not be readable. */
    readonly sealer = new Sealer(),
    private readonly listeners: Listeners = {
      rollout: [],
      wait: [],
      change: [],
    },
    private readonly onCommit?: Array<() => void>,
  ) {
    const changed = () => this.changed();
    this.apps = new AppTable(knex, changed);
    this.commitRanges = new CommitRangeTable(knex, changed);
    this.commitReads = new CommitReadTable(knex);
    this.due = new DueView(knex);
    this.duties = new DutyTable(knex);
    this.events = new EventTable(knex, changed);
    this.fiaas = new FiaasTable(knex);
    this.fleet = new FleetView(knex);
    this.following = new FollowingTable(knex, changed);
    this.generated = new GeneratedTable(knex, sealer);
    this.valueClaims = new ValueClaimTable(knex);
    this.history = new HistoryView(knex);
    this.hostClaims = new HostClaimTable(knex);
    this.hostQuotas = new HostQuotaTable(knex);
    this.hostReports = new HostReportTable(knex);
    this.inputs = new InputTable(knex, sealer);
    this.keptChoices = new KeptChoiceTable(knex);
    this.line = new LineTable(knex, changed);
    this.marks = new MarkTable(knex, changed);
    this.namespaceClaims = new NamespaceClaimTable(knex);
    this.outbox = new OutboxTable(knex);
    this.pauses = new PauseTable(knex);
    this.releaseCommits = new ReleaseCommitTable(knex);
    this.releases = new ReleaseTable(knex, changed);
    this.rollouts = new RolloutTable(knex);
    this.running = new RunningTable(knex);
    this.baselines = new BaselineTable(knex);
    this.stages = new StageTable(knex);
    this.traces = new TraceTables(knex);
    this.verdicts = new VerdictTable(knex);
  }

  /**
   * Inside, use only the store that is passed in, and call nothing outside: SQLite has one connection.
   * Lock an app before any of its stages.
   */
  async transaction<T>(work: (store: Store) => Promise<T>): Promise<T> {
    const effects: Array<() => void> = [];
    const result = await this.knex.transaction(async transaction => {
      // A replica that freezes in here must lose its row locks along with its leases.
      if (isPostgres(transaction))
        await transaction.raw(
          `set local idle_in_transaction_session_timeout = ${this.leaseMs}`,
        );
      return work(
        new Store(
          transaction,
          this.leaseMs,
          this.sealer,
          this.listeners,
          effects,
        ),
      );
    });
    for (const effect of effects) this.afterCommit(effect);
    return result;
  }

  /** For reads that must agree with each other. The rules of `transaction` hold. */
  snapshot<T>(read: (store: Store) => Promise<T>): Promise<T> {
    // SQLite's transactions are serializable, and it warns of any level that is named.
    return this.knex.transaction(
      transaction => read(new Store(transaction, this.leaseMs, this.sealer)),
      isPostgres(this.knex) ? { isolationLevel: 'repeatable read' } : {},
    );
  }

  /** For what a rollback could not undo. Outside a transaction, it runs at once. It must not throw. */
  afterCommit(effect: () => void): void {
    if (this.onCommit) this.onCommit.push(effect);
    else effect();
  }

  onRolloutChange(listener: RolloutListener): void {
    this.listeners.rollout.push(listener);
  }

  async announce(change: RolloutChange): Promise<void> {
    for (const listener of this.listeners.rollout) await listener(change, this);
    this.changed();
  }

  onWaitForPerson(listener: WaitListener): void {
    this.listeners.wait.push(listener);
  }

  async announceWaitForPerson(wait: WaitForPerson): Promise<void> {
    for (const listener of this.listeners.wait) await listener(wait, this);
  }

  /** Hears, after the commit, of each change that the API could show. */
  onChange(listener: () => void): void {
    this.listeners.change.push(listener);
  }

  changed(): void {
    for (const listener of this.listeners.change) this.afterCommit(listener);
  }
}
