import {
  formatFirstRelease,
  looksLikeCommit,
  type FleetWhereabouts,
  type StageWhereabouts,
  type Whereabouts,
} from '@throughline/backstage-plugin-common';
import type { Command } from 'commander';
import { Backend } from '../Backend';
import { toSecond } from '../promotion/describe';
import { json, paragraphs, table, type Screen } from '../Screen';
import { oneLine, Refusal, UsageError } from '../Terminal';

export function addWhere(program: Command, terminal: Screen): void {
  program
    .command('where')
    .description(
      'find the first release that holds a commit or a pull request, and the stages that run it',
    )
    .usage('[options] [app] <commit>')
    .argument('[app]', 'default: every app that you may read')
    .argument(
      '[commit]',
      "at least 7 characters of a commit's id, a pull request's number, or the URL of either",
    )
    .option('--json', 'print JSON')
    .action(
      async (
        first: string | undefined,
        second: string | undefined,
        flags: { json?: boolean },
      ) => {
        const q = second ?? first;
        if (q === undefined || !looksLikeCommit(q))
          throw new UsageError(
            `Name a commit or a pull request: at least 7 characters of a commit's id, a number such as 12, or the URL of either. A shell drops #12 unless it is in quotes.`,
          );
        const backend = new Backend(terminal);
        if (first !== undefined && second !== undefined) {
          const found = await backend.call((client, options) =>
            client.findCommit(first, { q }, options),
          );
          terminal.out(flags.json ? json(found) : describe(found));
          return;
        }
        const fleet = await backend.call((client, options) =>
          client.findCommitInFleet({ q }, options),
        );
        reportFleet(q, fleet, flags, terminal);
      },
    );
}

function reportFleet(
  q: string,
  fleet: FleetWhereabouts,
  flags: { json?: boolean },
  terminal: Screen,
): void {
  const { items, more } = fleet;
  if (flags.json) terminal.out(json(fleet));
  else if (items.length > 0)
    terminal.out(
      paragraphs(
        items.map(({ app, found, problem }) =>
          found ? describe(found) : `${app}: ${problem}`,
        ),
      ),
    );
  if (more) terminal.err('More apps have it. Name an app to see its answer.');
  if (items.length === 0)
    throw new Refusal(
      /^https?:/i.test(q.trim())
        ? `No app that you may read has ${q} in its repos.`
        : `No release of an app that you may read has brought ${q}. If it is older than the releases, or not released yet, name the app or give its URL.`,
    );
  if (!items.some(({ found }) => found))
    throw new Refusal('It could not be placed in any app.');
}

function describe(found: Whereabouts): string[] {
  const { app, sha, url, subject, pullRequest, mergedAs, stages } = found;
  const isPullRequest = url === pullRequest?.url;
  const name = isPullRequest
    ? `pull request #${pullRequest.number}`
    : `commit ${sha.slice(0, 7)}`;
  return paragraphs([
    [
      `${app}: ${name}: ${oneLine(subject)}`,
      `  ${oneLine(url)}`,
      ...(pullRequest && !isPullRequest
        ? [
            `  In pull request #${pullRequest.number}: ${oneLine(pullRequest.title)}`,
          ]
        : []),
      ...(mergedAs ? [`  Merged as ${mergedAs.slice(0, 7)}`] : []),
      formatFirstRelease(found),
    ],
    stages.length > 0
      ? table([['STAGE', 'RUNS IT', 'SINCE', 'DETAIL'], ...stages.map(row)])
      : [],
  ]);
}

function row(stage: StageWhereabouts): string[] {
  const { name, running, partly, since, reason } = stage;
  const otherwise = partly ? 'partly' : 'no';
  return [
    name,
    running ? 'yes' : otherwise,
    since ? toSecond(since) : '-',
    reason,
  ];
}
