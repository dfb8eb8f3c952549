import type { V1Container } from '@kubernetes/client-node';
import { imageVersion, toName } from '@throughline/backstage-plugin-spec';
import { digest } from '../../runtime/digest';
import type { LiveWorkload } from '../kinds/types';
import { MetadataReader } from './MetadataReader';
import { readStatement, type Statement } from './readStatement';

const VERSION_LENGTH = 128;

/** A workload, with what it says of itself. */
export interface Identified extends Statement {
  live: LiveWorkload;
  app: string;
  name: string;
  image: string;
  version: string;
  /** See `WorkloadVersion`. */
  build: string;
}

/** A namespace's workloads by app, each app's sorted by name. `fits` says whether an app could have a stage here. */
export function groupByApp(
  workloads: LiveWorkload[],
  fits: (app: string) => boolean,
): Map<string, Identified[]> {
  const groups = Map.groupBy(
    workloads.flatMap(live => identify(live, fits) ?? []),
    ({ app }) => app,
  );
  return new Map([...groups].map(([app, own]) => [app, withUniqueNames(own)]));
}

export function mainContainerOf(live: LiveWorkload): V1Container {
  const { spec, metadata } = live.template;
  const containers = spec?.containers ?? [];
  const named = (wanted: string | undefined) =>
    containers.find(({ name }) => name === wanted);
  return (
    named(new MetadataReader(live).readIdentity('container')?.value) ??
    named(metadata?.annotations?.['kubectl.kubernetes.io/default-container']) ??
    containers[0]
  );
}

function identify(
  live: LiveWorkload,
  fits: (app: string) => boolean,
): Identified | undefined {
  const reader = new MetadataReader(live);
  if (reader.read('ignore')?.value.toLowerCase() === 'true') return undefined;
  const name =
    toName(reader.readIdentity('workload')?.value ?? '') ||
    toName(live.object.metadata.name);
  const byKeptn = toName(reader.readIdentity('app')?.value ?? name);
  // Charts often put part-of on the object alone. It counts where Keptn's reading would leave the workload unseen.
  const stated = reader.read('app');
  const byEitherSide = toName(stated?.value ?? '');
  const app = [byKeptn, byEitherSide].find(
    candidate => candidate && fits(candidate),
  );
  if (!app) return undefined;

  const statement = readStatement(reader);
  const { warnings: versionWarnings, ...version } = versionOf(live, reader);
  const warnings = [...statement.warnings, ...versionWarnings];
  if (stated && app !== byEitherSide)
    warnings.push(
      `${stated.key} is ignored, since the pod template names the workload. Put it there too, or use throughline.dev/app`,
    );
  return {
    ...statement,
    ...version,
    live,
    app,
    name,
    warnings: warnings.map(
      warning => `${live.kind} ${live.object.metadata.name}: ${warning}`,
    ),
  };
}

function versionOf(
  live: LiveWorkload,
  reader: MetadataReader,
): Pick<Identified, 'image' | 'version' | 'build' | 'warnings'> {
  const containers = live.template.spec?.containers ?? [];
  const main = mainContainerOf(live);
  const named = reader.readIdentity('container');
  const stated = reader
    .readIdentity('version')
    ?.value.toLowerCase()
    .replace(/[\p{Cc}\p{Cs}]/gu, '')
    .slice(0, VERSION_LENGTH);
  const tagOf = ({ image = '' }: V1Container) => imageVersion(image);
  const mainDecides = named?.value === main.name || containers.length === 1;
  return {
    image: main.image ?? '',
    version:
      stated ??
      (mainDecides && tagOf(main) !== 'latest'
        ? tagOf(main)
        : keptnHash(containers)),
    build: digest([
      stated ?? null,
      (mainDecides || stated ? [main] : containers).map(tagOf),
    ]),
    warnings:
      named && named.value !== main.name
        ? [
            `${named.key} names no container of it. Use one of ${containers.map(({ name }) => name).join(', ')}`,
          ]
        : [],
  };
}

/** FNV-1a over names, images and variables, so that a version that Keptn gave stays the same. */
function keptnHash(containers: V1Container[]): string {
  const text = containers
    .flatMap(({ name, image, env = [] }) => [
      name,
      image,
      ...env.flatMap(variable => [variable.name, variable.value]),
    ])
    .join('');
  return String(
    Buffer.from(text).reduce(
      (hash, byte) => Math.imul(hash ^ byte, 0x01000193) >>> 0,
      0x811c9dc5,
    ),
  );
}

/** A chart's components often share one app.kubernetes.io/name. They then go by their objects' names. */
function withUniqueNames(workloads: Identified[]): Identified[] {
  const unlessShared = (
    all: Identified[],
    rename: (workload: Identified) => string,
  ) =>
    all.map(workload =>
      all.some(other => other !== workload && other.name === workload.name)
        ? { ...workload, name: toName(rename(workload)) }
        : workload,
    );
  const byObject = unlessShared(
    workloads,
    ({ live }) => live.object.metadata.name,
  );
  const byKind = unlessShared(
    byObject,
    ({ live }) => `${live.kind}-${live.object.metadata.name}`,
  );
  return unlessShared(
    byKind,
    ({ name, live }) =>
      `${name.slice(0, 54)}-${digest(live.object.metadata.name).slice(0, 8)}`,
  ).sort((a, b) => (a.name < b.name ? -1 : 1));
}
