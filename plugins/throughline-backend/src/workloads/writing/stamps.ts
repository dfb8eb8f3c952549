import {
  ANNOTATION_RELEASE,
  ANNOTATION_ROLLOUT,
  ANNOTATION_TRACEPARENT,
  LABEL_TRACK,
} from '@throughline/backstage-plugin-common';
import { asFound } from '@throughline/backstage-plugin-manifests';
import type { Manifest } from '@throughline/backstage-plugin-spec';
import { ANNOTATION_SCALED_BY, scaleKeyOf } from '../../model/autoscalers';
import { manifestsOf } from '../../model/manifests/manifestsOf';
import type { Deployment, LiveObject } from '../../model/objects';
import { manifestsOfEntry } from '../../model/rollouts/planEntries';
import { isDelivery, walk } from '../../model/rollouts/tree';
import type { Rollout } from '../../model/rollouts/types';
import { carrierOf } from '../../model/tracing/ids';
import { digest } from '../../runtime/digest';
import { isJob, lifetimeOf } from '../../model/jobLifetime';
import {
  podTemplateOf,
  specWithTemplate,
  workloadTemplateOf,
} from '../kinds/podTemplateOf';
import { withLiveSize } from './claimSize';
import { hasFoundPods } from './foundPods';
import {
  hasExternalAutoscaler,
  isAutoscalersCount,
  type Scaling,
} from './replicas';

const ANNOTATION_DIGEST = 'throughline.dev/digest';
const ANNOTATION_TEMPLATE_DIGEST = 'throughline.dev/template-digest';
const STAMPS = [ANNOTATION_RELEASE, ANNOTATION_ROLLOUT, ANNOTATION_TRACEPARENT];

const LABEL_FIAAS_VERSION = 'fiaas/version';
const LABEL_FIAAS_DEPLOYMENT_ID = 'fiaas/deployment_id';

type Pairs = Record<string, string>;
type Metadata = { labels?: Pairs; annotations?: Pairs };

/** What names a release, rollout and trace on an object. */
export interface Stamps extends Required<Metadata> {
  /** Pod templates get them even if they have not changed, which replaces their pods. Later rollouts then keep them. */
  restart?: boolean;
  /** What a changed pod template gets instead, to return to pods that still run it. */
  pods?: Metadata;
  /** The workload is being taken over, and its pods already run its template. */
  podsFound?: boolean;
}

/** `workload` may name any entry of the plan. */
export function stampsOf(rollout: Rollout, workload: string): Stamps {
  const manifests = manifestsOfEntry(workload);
  const span = walk(rollout.root).find(({ step }) =>
    manifests
      ? isDelivery(step) && step.objectsOf === manifests
      : step.kind === 'workload' && step.name === workload,
  )?.step.id;
  const plan = rollout.plan?.workloads.find(({ name }) => name === workload);
  return {
    // A restart is not a reason to run a Job again.
    restart:
      rollout.decision?.restart && !manifests && !plan?.objects.some(isJob),
    pods: plan?.podStamps,
    labels: {
      [LABEL_FIAAS_DEPLOYMENT_ID]: rollout.id,
      // Whether or not there is a Canary yet, since adding one must restart nothing.
      ...(rollout.target.traits.ownsObjects &&
        plan?.objects.some(({ kind }) => kind === 'Deployment') && {
          [LABEL_TRACK]: 'stable',
        }),
    },
    annotations: {
      [ANNOTATION_RELEASE]: String(rollout.release),
      [ANNOTATION_ROLLOUT]: rollout.id,
      ...carrierOf(rollout.traceId, span ?? rollout.spanId),
    },
  };
}

/** The stamps that a pod has from its template. */
export function podStampsOf({ metadata }: LiveObject): Required<Metadata> {
  return {
    labels: pick(metadata.labels, [LABEL_FIAAS_DEPLOYMENT_ID, LABEL_TRACK]),
    annotations: pick(metadata.annotations, [ANNOTATION_TRACEPARENT]),
  };
}

/** What the cluster should hold of one object. */
export type Intent = Scaling;

export function intentsOf(objects: Manifest[]): Intent[] {
  const hasAutoscaler = objects.some(
    ({ kind }) => kind === 'HorizontalPodAutoscaler',
  );
  return objects.map(object => ({
    object,
    autoscaled:
      scaleKeyOf(object) !== undefined &&
      (hasAutoscaler ||
        hasExternalAutoscaler(object) ||
        object.metadata.annotations?.[ANNOTATION_SCALED_BY] !== undefined),
  }));
}

/** Whether the live object was last written with this intent. Stamps play no part. */
export function hasIntent(
  live: LiveObject | undefined,
  intent: Intent,
): boolean {
  return live?.metadata.annotations?.[ANNOTATION_DIGEST] === digestOf(intent);
}

/** The same, for an object that `stamp` has made. */
export function haveSameIntent(live: LiveObject, stamped: Manifest): boolean {
  const [a, b] = [live, stamped].map(
    ({ metadata }) => metadata.annotations?.[ANNOTATION_DIGEST],
  );
  return a === b;
}

/** Whether writing a workload would leave its pods as they are. */
export function hasTemplate(
  live: LiveObject | undefined,
  object: Manifest,
): boolean {
  const written = live?.metadata.annotations?.[ANNOTATION_TEMPLATE_DIGEST];
  return written === digestOnce(podTemplateOf(object) ?? {});
}

/** Whether a restart is asked for that the live object has not had. */
export function awaitsRestart(live: LiveObject, stamps: Stamps): boolean {
  const template = podTemplateOf(live);
  return (
    stamps.restart === true &&
    template !== undefined &&
    template.metadata?.annotations?.[ANNOTATION_TRACEPARENT] !==
      stamps.annotations[ANNOTATION_TRACEPARENT]
  );
}

/**
 * The object to send: the intent, plus what names the release, rollout and trace. What has not
 * changed keeps its old stamps, so that a stamp alone never causes a write or a restart.
 */
export function stamp(
  intent: Intent,
  live: LiveObject | undefined,
  stamps: Stamps,
): Manifest {
  const { object } = intent;
  const template = workloadTemplateOf(object);
  const restarts = stamps.restart && template !== undefined;
  const metadata = withStamps(
    object.metadata,
    hasIntent(live, intent) && !restarts ? live?.metadata : stamps,
    STAMPS,
  );
  metadata.annotations[ANNOTATION_DIGEST] = digestOf(intent);
  const replicas = (live as Deployment | undefined)?.spec?.replicas;
  if (!template)
    return intent.autoscalers?.length && isAutoscalersCount(intent, replicas)
      ? { ...object, metadata, spec: { ...object.spec, replicas } }
      : withLiveSize({ ...object, metadata }, live);

  const templateDigest = digestOnce(template);
  metadata.annotations[ANNOTATION_TEMPLATE_DIGEST] = templateDigest;
  const templateKept =
    !restarts &&
    live?.metadata.annotations?.[ANNOTATION_TEMPLATE_DIGEST] === templateDigest;
  // Our labels and stamps wait for the template's next change.
  const keepsFoundPods =
    live !== undefined &&
    manifestsOf(object) !== undefined &&
    (templateKept ? hasFoundPods(live) : stamps.podsFound && !restarts);
  const returnsToFoundPods =
    !templateKept &&
    stamps.pods !== undefined &&
    stamps.pods.annotations?.[ANNOTATION_TRACEPARENT] === undefined;
  const found = keepsFoundPods
    ? podTemplateOf(live)
    : returnsToFoundPods && { metadata: stamps.pods };
  return {
    ...object,
    metadata,
    spec: {
      ...specWithTemplate(
        object,
        found
          ? asFound(template, found)
          : {
              ...template,
              metadata: withStamps(
                template.metadata ?? {},
                templateKept
                  ? podTemplateOf(live)?.metadata
                  : (stamps.pods ?? stamps),
                [ANNOTATION_TRACEPARENT],
                [LABEL_TRACK],
              ),
            },
      ),
      ...lifetimeOf(object),
      // Leaving the count out would reset it to 1, and sending the minimum would undo the autoscaler.
      ...(isAutoscalersCount(intent, replicas) && { replicas }),
    },
  };
}

function withStamps<M extends Metadata>(
  metadata: M,
  from: Metadata | undefined,
  annotations: string[],
  labels: string[] = [],
): M & Required<Metadata> {
  // Only objects in FIAAS's style have its id. One that an Application states is part of the intent, and wins.
  const id =
    metadata.labels?.[LABEL_FIAAS_VERSION] === undefined
      ? {}
      : pick(from?.labels, [LABEL_FIAAS_DEPLOYMENT_ID]);
  return {
    ...metadata,
    labels: { ...id, ...pick(from?.labels, labels), ...metadata.labels },
    annotations: {
      ...metadata.annotations,
      ...pick(from?.annotations, annotations),
    },
  };
}

/** A turn asks for each several times, and a plan's objects never change. */
const digests = new WeakMap<object, string>();

function digestOf({ object, autoscaled }: Intent): string {
  return autoscaled
    ? digest({ ...object, spec: { ...object.spec, replicas: undefined } })
    : digestOnce(object);
}

function digestOnce(object: object): string {
  const known = digests.get(object) ?? digest(object);
  digests.set(object, known);
  return known;
}

function pick(pairs: Pairs | undefined, keys: string[]): Pairs {
  return Object.fromEntries(
    Object.entries(pairs ?? {}).filter(([key]) => keys.includes(key)),
  );
}
