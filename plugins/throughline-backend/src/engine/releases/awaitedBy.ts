import type { AppDefinition } from '@throughline/backstage-plugin-spec';
import type { Awaited } from '../../model/apps';

/** What an app's first release needs beside its files. */
export function awaitedBy({
  workloads,
  artifacts = [],
}: AppDefinition): Awaited {
  return {
    workloads: workloads.flatMap(({ name, image }) => (image ? [] : name)),
    artifacts: artifacts.flatMap(({ name, version }) => (version ? [] : name)),
  };
}
