import type { Snapshot } from '../../model/releases/types';
import type { LiveWorkload } from '../kinds/types';
import { isImage, repositoryOf } from './images';

type Released = Pick<Snapshot, 'definition' | 'workloads' | 'artifacts'>;

export const titleOf = ({ kind, object }: LiveWorkload): string =>
  `${kind} ${object.metadata.name}`;

/** The objects that run some version of a workload's image, or the one that its definition names. */
export function findRunners(
  all: LiveWorkload[],
  released: Released,
  workload: string,
): LiveWorkload[] {
  const { object } =
    released.definition.workloads.find(({ name }) => name === workload) ?? {};
  if (object)
    return all.filter(
      live => titleOf(live) === `${object.kind} ${object.name}`,
    );

  const image = imageOf(released, workload);
  const related = all.filter(live =>
    imagesOf(live).some(other => repositoryOf(other) === repositoryOf(image)),
  );
  // One image often serves several workloads, and their objects' names then tell them apart.
  const goesBy = (name: string) => (live: LiveWorkload) =>
    `-${live.object.metadata.name}`.endsWith(`-${name}`);
  const exact = related.filter(live => live.object.metadata.name === workload);
  const named = exact.length > 0 ? exact : related.filter(goesBy(workload));
  if (named.length > 0) return named;
  const siblings = released.workloads.filter(
    other =>
      other.name !== workload &&
      repositoryOf(other.image) === repositoryOf(image),
  );
  return related.filter(
    live =>
      !siblings.some(
        other =>
          goesBy(other.name)(live) ||
          (runs(live, other.image) && !runs(live, image)),
      ),
  );
}

/** Why these objects are not yet the released version, or undefined if all of them are. */
export function explainNotArrived(
  runners: LiveWorkload[],
  released: Released,
  workload: string,
): string | undefined {
  const image = imageOf(released, workload);
  const { object } =
    released.definition.workloads.find(({ name }) => name === workload) ?? {};
  if (runners.length === 0)
    return object
      ? `there is no ${object.kind} ${object.name}`
      : `no Deployment, or workload of another known kind, runs ${image}`;
  const old = runners.find(live => !runs(live, image));
  if (!old)
    return runners.map(live => explainOldChart(live, released)).find(Boolean);
  const related = imagesOf(old).filter(
    other => repositoryOf(other) === repositoryOf(image),
  );
  const hint =
    runners.length > 1
      ? '. If that is not this workload, name its own under "object"'
      : '';
  return `${titleOf(old)} runs ${(related.length > 0 ? related : imagesOf(old)).join(', ')}, not ${image}${hint}`;
}

/** A new chart may leave the image as it is. Most charts put their name and version in this label. */
function explainOldChart(
  live: LiveWorkload,
  { artifacts }: Released,
): string | undefined {
  const label = live.object.metadata.labels?.['helm.sh/chart'] ?? '';
  const [, chart, found] = /^(.+?)-v?(\d+\.\d+\.\d.*)/.exec(label) ?? [];
  // Neither a range nor build metadata can be compared with a label.
  const [, wanted] =
    /^v?(\d+\.\d+\.\d+(?:-[\w.-]+)?)(?:\+.*)?$/.exec(artifacts[chart] ?? '') ??
    [];
  return wanted && label.length < 63 && found.split('_')[0] !== wanted
    ? `${titleOf(live)} is of chart ${label}, not of version ${wanted}`
    : undefined;
}

export function imageOf({ workloads }: Released, workload: string): string {
  return workloads.find(({ name }) => name === workload)?.image ?? '';
}

function runs(live: LiveWorkload, image: string): boolean {
  return imagesOf(live).some(other => isImage(other, image));
}

function imagesOf({ template: { spec } }: LiveWorkload): string[] {
  return [...(spec?.containers ?? []), ...(spec?.initContainers ?? [])].flatMap(
    ({ image }) => image ?? [],
  );
}
