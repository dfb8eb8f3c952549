import { randomUUID } from 'node:crypto';
import { link, literal } from '../../../gitHosts/markdown';
import type { CommentReport, Passage } from '../../../model/hostReports';
import { digest } from '../../../runtime/digest';
import type { Writing } from './Writing';

/** Each further app of a repo would cost an edit of each pull request. */
const LISTED_APPS = 20;

interface Memory {
  /** Random, so that nobody else's comment can be taken for ours. */
  marker: string;
  /** Those that the comment lists, in its order. */
  apps: string[];
  /** Absent while it is not known whether the host has created it. */
  id?: number;
  /** A digest of the body. Absent while it is not known what the host shows. */
  shown?: string;
}

/** Comments when the first app has the pull request in all of its last stages. All that follows is an edit. */
export async function writeComment(
  { pullRequest, passages }: CommentReport,
  { host, written, remember }: Writing<Memory>,
): Promise<void> {
  const of = (app: string) => passages.filter(each => each.app === app);
  const arrived = passages
    .map(({ app }) => app)
    .filter(app => hasArrived(of(app)));
  const all = [...new Set([...(written?.apps ?? []), ...arrived])];
  if (all.length === 0) return;
  const apps = all.slice(0, LISTED_APPS);
  const marker = written?.marker ?? `<!-- throughline ${randomUUID()} -->`;
  const body = [
    'Where Throughline has taken this change:',
    [
      ...apps.map(app => `- ${literal(app)}: ${describe(of(app))}`),
      ...(all.length > apps.length ? ['- and more apps'] : []),
    ].join('\n'),
    marker,
  ].join('\n\n');
  const shown = digest(body);
  if (written?.shown === shown) return;

  const isRepeat = written !== undefined;
  const id =
    written?.id ??
    (await host.createComment(
      pullRequest,
      { body, marker },
      { isRepeat, begin: () => remember({ marker, apps }) },
    ));
  if (isRepeat) {
    await remember({ marker, apps, id });
    await host.editComment(pullRequest, id, body);
  }
  await remember({ marker, apps, id, shown });
}

export function hasComment(written: unknown): boolean {
  return (written as Memory).id !== undefined;
}

function hasArrived(passages: Passage[]): boolean {
  const { lastStages } = passages[passages.length - 1];
  return lastStages.every(stage =>
    passages.some(each => each.stage === stage && !each.hasLeft),
  );
}

function describe(passages: Passage[]): string {
  return [...passages]
    .sort((a, b) => a.stage.localeCompare(b.stage, 'en'))
    .map(({ stage, release, url, hasLeft }) => {
      const label = `release ${release}`;
      const rollout = url ? link(label, url) : label;
      return hasLeft
        ? `left ${literal(stage)} again, which went to ${rollout}`
        : `reached ${literal(stage)} in ${rollout}`;
    })
    .join('; ');
}
