import {
  plainNames,
  type ReleaseVerdict,
  type Rollout,
  type RolloutPage,
} from '@throughline/backstage-plugin-common';
import { InvalidArgumentError, type Command } from 'commander';
import { Backend } from '../Backend';
import { findStage } from '../findStage';
import { describeDecision, toSecond } from '../promotion/describe';
import { json, table, type Screen } from '../Screen';
import { describeRollout } from '../wait';

const LARGEST_PAGE = 200;

export function addHistory(program: Command, terminal: Screen): void {
  program
    .command('history')
    .description(
      'list rollouts and rejections, newest first: who, when, why, how each ended, and what runs now',
    )
    .argument('<app>')
    .argument('[stage]', 'default: every stage')
    .option('--limit <rollouts>', 'how many to list', parseLimit, 20)
    .option('--json', 'print JSON')
    .action(
      async (
        app: string,
        stage: string | undefined,
        flags: { limit: number; json?: boolean },
      ) => {
        const backend = new Backend(terminal);
        const page = await read(backend, app, stage, flags.limit);
        if (page.items.length === 0 && stage !== undefined) {
          // Only now: a stage that has left the pipeline still has its history.
          const { stages } = await backend.call((client, options) =>
            client.getStatus(app, options),
          );
          findStage(stages, stage);
        }
        if (flags.json) terminal.out(json(page));
        else if (page.items.length === 0 && !page.verdicts)
          terminal.out(
            `${app} has had no rollout${stage ? ` in ${stage}` : ''}.`,
          );
        else {
          terminal.out(
            table([
              ['STARTED', 'STAGE', 'RELEASE', 'BY', 'WHY', 'OUTCOME'],
              ...rowsOf(page),
            ]),
          );
          if (page.nextCursor)
            terminal.err(
              'There are older rollouts; raise --limit to see them.',
            );
        }
      },
    );
}

function parseLimit(text: string): number {
  if (!/^[1-9]\d{0,3}$/.test(text))
    throw new InvalidArgumentError('Give a number from 1 to 9999.');
  return Number(text);
}

async function read(
  backend: Backend,
  app: string,
  stage: string | undefined,
  limit: number,
): Promise<RolloutPage> {
  const items: Rollout[] = [];
  const verdicts: ReleaseVerdict[] = [];
  let cursor: string | undefined;
  do {
    const query = {
      stage,
      limit: Math.min(limit - items.length, LARGEST_PAGE),
      cursor,
    };
    const page = await backend.call((client, options) =>
      client.listRollouts(app, query, options),
    );
    items.push(...page.items);
    verdicts.push(...(page.verdicts ?? []));
    cursor = page.nextCursor;
  } while (cursor && items.length < limit);
  return {
    items,
    verdicts: verdicts.length > 0 ? verdicts : undefined,
    nextCursor: cursor,
  };
}

/** Both lists are newest first, and each keeps its order. */
function rowsOf({ items, verdicts = [] }: RolloutPage): string[][] {
  const rows: string[][] = [];
  let next = 0;
  for (const rollout of items) {
    while (next < verdicts.length && verdicts[next].time >= rollout.createdAt)
      rows.push(verdictRow(verdicts[next++]));
    rows.push(row(rollout));
  }
  return [...rows, ...verdicts.slice(next).map(verdictRow)];
}

function verdictRow({
  time,
  release,
  by,
  reason,
  kind,
}: ReleaseVerdict): string[] {
  return [
    toSecond(time),
    '(all)',
    String(release),
    plainNames(by),
    reason ?? '-',
    kind === 'rejected' ? 'Rejected' : 'Reinstated',
  ];
}

const CURRENT = { all: '(running)', some: '(partly running)' };

function row(rollout: Rollout): string[] {
  const { createdAt, stage, release, promotedBy, decision, current } = rollout;
  return [
    toSecond(createdAt),
    stage,
    current ? `${release} ${CURRENT[current]}` : String(release),
    plainNames(promotedBy ?? (decision ? 'a rule' : '-')),
    describeDecision(rollout),
    describeRollout(rollout),
  ];
}
