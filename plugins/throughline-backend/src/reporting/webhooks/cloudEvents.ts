import type { EVENT_TYPES } from '../../config/eventWebhookSettings';
import type { WaitForPerson } from '../../model/promotion';
import { digest } from '../../runtime/digest';
import type { RolloutEvent } from '../telemetry/events/rolloutEvents';

/** A release has begun to wait for approval. Within a version, it only gains fields. */
export interface ApprovalEvent extends Pick<
  RolloutEvent,
  'version' | 'id' | 'time' | 'app' | 'entityRef' | 'stage' | 'release'
> {
  type: 'approval.requested';
  /** Entity refs of the groups whose members may approve. */
  approvers: string[];
  /** How many of them must. */
  required: number;
  requestedBy?: string;
}

/** CloudEvents 1.0, in its JSON format. */
export interface CloudEvent {
  specversion: '1.0';
  id: string;
  source: string;
  type: (typeof EVENT_TYPES)[number];
  subject: string;
  time: string;
  datacontenttype: 'application/json';
  traceparent?: string;
  data: RolloutEvent | ApprovalEvent;
}

export function approvalEvent(
  { app, stage, pending, groups, count }: WaitForPerson & { kind: 'approval' },
  now: number,
): ApprovalEvent {
  const { release, since, askers } = pending;
  return {
    version: 1,
    id: `${digest([app.name, stage, release, since])}.requested`,
    type: 'approval.requested',
    time: new Date(now).toISOString(),
    app: app.name,
    entityRef: app.entity.ref,
    stage,
    release,
    approvers: groups,
    required: count,
    requestedBy: askers.at(0),
  };
}

export function toCloudEvent(
  data: CloudEvent['data'],
  source: string,
): CloudEvent {
  return {
    specversion: '1.0',
    // It is also the request's `webhook-id`, and dots separate the parts that are signed.
    id: data.id.replaceAll('.', '_'),
    source,
    type: `dev.throughline.${data.type}`,
    subject: `${data.app}/${data.stage}`,
    time: data.time,
    datacontenttype: 'application/json',
    traceparent: 'traceparent' in data ? data.traceparent : undefined,
    data,
  };
}
