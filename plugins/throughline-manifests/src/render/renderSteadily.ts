import type { JsonObject } from '@backstage/types';
import { setTimeout as sleep } from 'node:timers/promises';
import { Reader } from '../gather/Reader';
import {
  comparable,
  compareRenderings,
  daysNotIn,
} from '../generated/compareRenderings';
import { blankGenerated, keepGenerated } from '../generated/keepGenerated';
import type { GeneratedValues, StagePast } from '../generated/memory';
import { nameOf, type Site } from '../generated/sites';
import { functionsCalled, textsOf } from '../helm/functionsCalled';
import { loadRelease, type LoadedRelease } from '../helm/loadRelease';
import { InputError, toProblem } from '../InputError';
import type { Inputs, StageSource } from '../inputs';
import { limitsFrom } from '../limits';
import { LookupAnswers, type Lookup } from '../lookup/LookupAnswers';
import { valuesGivenTo } from '../secrets/inputValues';
import {
  hashedSecrets,
  renameSecrets,
} from '../secrets/renameGeneratedSecrets';
import { renderManifests } from './renderManifests';
import type { Rendering, RenderOptions, RenderTarget } from './types';

/** The stage that a rendering will be written to. */
export interface LiveStage extends StagePast {
  lookup: Lookup;
  /** Whether an earlier rollout has brought the object, so that it has been deleted if it is missing. */
  hasWritten(object: JsonObject): boolean;
}

/** How to render, and for which stage. */
export interface SteadyOptions extends RenderOptions {
  /** Without it, the result is only for checking and comparing: it has a placeholder for each generated value. */
  stage?: LiveStage;
  /** A keyed hash, in hex. */
  fingerprint(text: string): string;
}

/** A rendering, and what else it rests on. */
export interface SteadyRendering extends Rendering {
  /** The same inputs may give other objects for a stage, or for it at another time. */
  dependsOnStage?: boolean;
  /** To be stored before any of the objects is written, and given to the stage's next rendering. */
  generated?: GeneratedValues;
  /** The values of the Secrets that the chart has looked up, which any object may now hold. */
  lookedUpValues?: string[];
}

/**
 * As `renderManifests`, but the same inputs give the same objects: generated values are those that the stage has had,
 * and `lookup` is answered. A chart that calls neither a random function, the clock nor `lookup` is rendered once.
 */
export async function renderSteadily(
  inputs: Inputs,
  source: StageSource,
  target: RenderTarget,
  options: SteadyOptions,
): Promise<SteadyRendering> {
  try {
    if (source.helm) {
      const reader = Reader.of(inputs, limitsFrom(options.limits));
      const release = await loadRelease(reader, source.helm);
      return await renderChart(release, [inputs, source, target, options]);
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { objects: [], problems: [toProblem(error, [target.stage])] };
  }
  const rendering = await renderManifests(inputs, source, target, options);
  const hashed = hashedSecrets(rendering.objects, inputs);
  if (hashed.length === 0) return rendering;
  // One that was adopted keeps its name, or its pods would restart.
  const live = await Promise.all(hashed.map(each => options.stage?.find(each)));
  return {
    ...rendering,
    dependsOnStage: true,
    objects: renameSecrets(
      rendering.objects,
      hashed.filter((_, index) => !live[index]),
      options.fingerprint,
    ),
  };
}

async function renderChart(
  release: LoadedRelease,
  [inputs, source, given, options]: Parameters<typeof renderSteadily>,
): Promise<SteadyRendering> {
  const { stage, signal } = options;
  const calls = functionsCalled(release);
  // With no server, Helm adds every API version that it has ever known to the cluster's.
  const needsServer =
    calls.lookup || (calls.apiVersions && given.capabilities?.apiVersions);
  if (!calls.lookup && !calls.chance && !calls.clock)
    return needsServer
      ? new LookupAnswers(release.chart.root, given.namespace).render(
          inputs,
          source,
          given,
          options,
        )
      : renderManifests(inputs, source, given, options);

  // An upgrade that finds nothing is a state that no cluster is in, and charts refuse it.
  const target =
    calls.lookup && !stage
      ? { ...given, isUpgrade: false, revision: 1 }
      : given;
  const remembered = stage?.generated?.lookedUp ?? [];
  if (calls.lookup && stage && !target.capabilities)
    throw new InputError(
      "the chart calls lookup, and the cluster's kinds are not known",
      'Try again when the cluster answers.',
    );
  const answers =
    needsServer && target.capabilities
      ? new LookupAnswers(
          release.chart.root,
          target.namespace,
          stage?.lookup,
          remembered.filter(object => stage?.hasWritten(object)),
        )
      : undefined;
  const render = () =>
    answers?.render(inputs, source, target, options) ??
    renderManifests(inputs, source, target, options);
  const objectsOf = ({ objects }: Rendering) =>
    comparable(objects.map(({ object }) => object));

  const first = { ...(await render()), dependsOnStage: true };
  if (hasFailed(first)) return first;
  const objects = objectsOf(first);
  const now = Date.now();
  const days = calls.clock
    ? daysNotIn([...textsOf(release), JSON.stringify(release.set)], now)
    : [];
  if (calls.clock) await sleep(1010 - (now % 1000), undefined, { signal });
  const others: JsonObject[][] = [];
  let sites: Site[] = [];
  // Two random texts may agree in part by chance. Where it is to be kept, a third tells.
  while (
    others.length === 0
      ? calls.chance || calls.clock
      : others.length === 1 && stage && sites.length > 0
  ) {
    const next = await render();
    if (hasFailed(next)) return { ...next, dependsOnStage: true };
    others.push(objectsOf(next));
    sites = compareRenderings(objects, others, days);
  }

  if (!stage) {
    blankGenerated({ objects, sites });
    const warnings = answers?.warnings(objects) ?? [];
    return { ...first, problems: [...first.problems, ...warnings] };
  }
  const isAlike = (a: JsonObject, b: JsonObject) =>
    a.kind === b.kind && nameOf(a) === nameOf(b);
  const kept = await keepGenerated(
    {
      objects,
      sites,
      now,
      given: sites.length > 0 ? valuesGivenTo(release) : [],
    },
    {
      ...stage,
      async find(object) {
        const gone = remembered.find(each => isAlike(each, object));
        return (
          (await stage.find(object)) ??
          (gone && { object: gone, adopted: false })
        );
      },
    },
  );
  const lookedUp = structuredClone(answers?.lookedUp(objects) ?? []);
  const earlier = remembered.filter(
    old => !lookedUp.some(each => isAlike(each, old)),
  );
  return {
    ...first,
    lookedUpValues: [...(answers?.secretValues ?? [])],
    generated: { ...kept, lookedUp: [...lookedUp, ...earlier] },
  };
}

function hasFailed({ problems }: Rendering): boolean {
  return problems.some(({ severity }) => severity === 'error');
}
