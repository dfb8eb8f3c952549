import type { Subject } from '../../model/rollouts/steps';
import type { LiveWorkload } from '../kinds/types';
import { groupByApp } from './identify';

/** Why a rollout's workload has left its app, if it has. An app with none left gets no rollout to supersede this one. */
export function explainDeparture(
  app: string,
  { kind, name }: Subject,
  live: LiveWorkload | undefined,
): string | undefined {
  if (!live) return `${kind} ${name} was deleted`;
  return groupByApp([live], other => other === app).has(app)
    ? undefined
    : `${kind} ${name} is no longer part of ${app}`;
}
