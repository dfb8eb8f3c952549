import type {
  Attributes,
  Span,
  SpanLink,
  StepState,
} from '@throughline/backstage-plugin-common';
import type { Snapshot } from '../releases/types';
import { versionOf } from '../releases/versionOf';
import { changedSteps } from '../rollouts/changedSteps';
import { kindNameOf, listOf } from '../rollouts/checkLists';
import { mergeMetadata, toRecord } from '../rollouts/metadata';
import type { CheckStep, Step } from '../rollouts/steps';
import {
  isCheck,
  isDelivery,
  isDeploy,
  isGroup,
  type Visit,
} from '../rollouts/tree';
import type { Rollout } from '../rollouts/types';
import { decisionAttributes } from './decisionAttributes';
import { linkTo } from './links';
import { countPodsOf } from './podGroups';

export interface SpanRecord {
  spanId: string;
  parentSpanId?: string;
  /** Puts each span before its children. */
  position: number;
  name: string;
  startedAt: number;
  endedAt?: number;
  status: Span['status'];
  statusMessage?: string;
  attributes: Attributes;
  links: SpanLink[];
}

// OpenTelemetry's values for cicd.pipeline.result and cicd.pipeline.task.run.result.
const CICD_RESULT: Partial<Record<StepState, string>> = {
  Succeeded: 'success',
  Failed: 'failure',
  Superseded: 'cancellation',
  Aborted: 'cancellation',
};
const DEPLOYMENT_STATUS: Partial<Record<StepState, string>> = {
  Succeeded: 'succeeded',
  Failed: 'failed',
};
export const SPAN_STATUS: Partial<Record<StepState, Span['status']>> = {
  Succeeded: 'ok',
  Failed: 'error',
};

/** The spans that a change to a rollout starts, ends or alters. */
export function changedSpans(
  before: Rollout | undefined,
  after: Rollout,
  snapshot: Snapshot,
): SpanRecord[] {
  const stamp = (step: Step) =>
    `${step.state}/${isCheck(step) ? step.attemptCount : ''}`;
  return changedSteps(before?.root, after.root).flatMap(change => {
    const { step, position } = change;
    const { startedAt } = step;
    return startedAt === undefined ||
      (change.before && stamp(change.before) === stamp(step))
      ? []
      : [{ ...toSpan(change, after, snapshot), position, startedAt }];
  });
}

function toSpan(
  { step, parent }: Visit,
  rollout: Rollout,
  snapshot: Snapshot,
): Omit<SpanRecord, 'position' | 'startedAt'> {
  const builtIn = {
    ...commonAttributes(step, rollout, snapshot),
    ...(isDelivery(step) && step.attributes),
    ...ownAttributes(step, rollout),
  };
  return {
    spanId: step.id,
    parentSpanId: parent?.id,
    name: step.name,
    endedAt: step.finishedAt,
    status: SPAN_STATUS[step.state] ?? 'unset',
    statusMessage:
      step.finishedAt === undefined || step.state === 'Succeeded'
        ? undefined
        : step.reason,
    attributes: {
      ...toRecord(mergeMetadata(snapshot, rollout.target, step.workload)),
      ...step.attributes,
      ...defined(builtIn),
    },
    links: linksOf(step, rollout, snapshot),
  };
}

type MaybeAttributes = Partial<Attributes>;

export function defined(attributes: MaybeAttributes): Attributes {
  return Object.fromEntries(
    Object.entries(attributes).filter(
      (entry): entry is [string, Attributes[string]] => entry[1] !== undefined,
    ),
  );
}

/** What any span of this step's phase and workload has. */
export function sharedAttributes(
  step: Step,
  rollout: Rollout,
  snapshot: Snapshot,
): Attributes {
  return {
    ...toRecord(mergeMetadata(snapshot, rollout.target, step.workload)),
    ...defined(commonAttributes(step, rollout, snapshot)),
  };
}

function commonAttributes(
  step: Step,
  rollout: Rollout,
  snapshot: Snapshot,
): MaybeAttributes {
  const workload = step.workload
    ? versionOf(snapshot, step.workload)
    : undefined;
  return {
    'deployment.environment.name': rollout.stage,
    'deployment.id': rollout.id,
    'deployment.name': rollout.app,
    'cicd.pipeline.name': rollout.target.pipeline,
    'cicd.pipeline.run.id': rollout.id,
    'vcs.ref.head.revision': snapshot.commit,
    'k8s.cluster.name': rollout.target.cluster,
    'k8s.namespace.name': rollout.target.namespace,
    'throughline.app': rollout.app,
    'throughline.stage': rollout.stage,
    'throughline.release': rollout.release,
    'throughline.release.version': snapshot.definition.matrix?.version,
    'throughline.span.kind': isCheck(step) ? listOf(step).kind : step.kind,
    'throughline.state': step.state,
    'throughline.phase': step.phase,
    'throughline.workload': step.workload,
    'throughline.workload.image': workload?.image,
    'throughline.workload.version': workload?.version,
  };
}

function ownAttributes(step: Step, rollout: Rollout): MaybeAttributes {
  if (step.kind === 'rollout') {
    return {
      'deployment.status': DEPLOYMENT_STATUS[step.state],
      'cicd.pipeline.result': CICD_RESULT[step.state],
      'throughline.entity': rollout.target.entity?.ref,
      'throughline.promoted_by': rollout.promotedBy,
      ...(rollout.decision && decisionAttributes(rollout.decision)),
      'throughline.driver': rollout.target.driver,
      'throughline.warnings': rollout.warnings?.join('\n'),
    };
  }
  if (step.kind === 'workload' && isGroup(step))
    return { 'throughline.workload.pods': countPodsOf(step.children) };
  if (isDeploy(step) && step.subject)
    return {
      'throughline.workload.object': `${step.subject.kind}/${step.subject.name}`,
    };
  if (!isCheck(step)) return {};
  const { kind } = listOf(step);
  return {
    'cicd.pipeline.task.name': step.name,
    'cicd.pipeline.task.run.id': step.id,
    'cicd.pipeline.task.run.result': CICD_RESULT[step.state],
    'throughline.check.blocking': step.blocking,
    [`throughline.${kind}.attempts`]: step.attemptCount,
    'throughline.task.uses':
      step.kind === kind || step.hook ? undefined : kindNameOf(step),
    ...measurementAttributes(step),
  };
}

function measurementAttributes({
  measurements = [],
}: CheckStep): MaybeAttributes {
  return Object.fromEntries(
    measurements.flatMap(({ name, reason: _reason, ...fields }) =>
      Object.entries(fields).map(([field, value]) => [
        `throughline.evaluation.${name}.${field}`,
        value,
      ]),
    ),
  );
}

function linksOf(step: Step, rollout: Rollout, snapshot: Snapshot): SpanLink[] {
  if (step.kind === 'rollout') return rollout.links;
  const request =
    step.kind === 'workload'
      ? versionOf(snapshot, step.name).request
      : undefined;
  return linkTo('ci', request?.traceparent, request?.tracestate);
}

/** A new or changed rollout, as it is being stored. */
export interface RolloutChange {
  before?: Rollout;
  after: Rollout;
  snapshot: Snapshot;
  /** Those that the change starts, ends or alters. */
  spans: SpanRecord[];
}
