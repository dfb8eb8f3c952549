import type { CiWait } from '@throughline/backstage-plugin-common';
import type { App, Awaited } from './apps';

/** What the app's files wait for, if they are valid and nothing but a release from CI is missing. */
export function ciWaitOf({
  name,
  entity,
  source: { awaited, problems },
  life,
}: Pick<App, 'name' | 'entity' | 'source' | 'life'>): CiWait | undefined {
  const isWatched =
    life === 'active' && entity.source !== undefined && !entity.missing;
  if (
    !awaited ||
    !isWatched ||
    problems.some(({ severity }) => severity === 'error')
  )
    return undefined;
  return describeCiWait(name, awaited);
}

export function describeCiWait(
  name: string,
  { workloads, artifacts }: Awaited,
): CiWait {
  const list = new Intl.ListFormat('en');
  const firsts = [
    ...(workloads.length > 0 ? [`image of ${list.format(workloads)}`] : []),
    ...(artifacts.length > 0 ? [`version of ${list.format(artifacts)}`] : []),
  ].map(what => `the first ${what}`);
  return {
    workloads,
    artifacts,
    reason:
      firsts.length > 0
        ? `Waiting for CI to release ${firsts.join(', and ')}.`
        : 'Waiting for CI to ask for the first release.',
    command: [
      `throughline release ${name}`,
      ...workloads.map(workload => `--image ${workload}=IMAGE`),
      ...artifacts.map(artifact => `--artifact ${artifact}=VERSION`),
    ].join(' '),
  };
}
