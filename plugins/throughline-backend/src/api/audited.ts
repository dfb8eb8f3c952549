import type { AuditorService } from '@backstage/backend-plugin-api';
import { toError } from '@backstage/errors';
import type { Request } from 'express';

const GRAVE = [
  'bypass',
  'rollBack',
  'changePipeline',
  'giveApp',
  'decommissionStage',
  'decommissionApp',
];

/** Records who asked for a change, and how that ended. A refusal is recorded too. */
export async function audited<T>(
  auditor: AuditorService,
  operationId: string,
  request: Request,
  work: () => Promise<T>,
): Promise<T> {
  const { app, stage, release } = request.params;
  const body: {
    release?: number;
    reason?: string;
    takeOver?: boolean;
    pipeline?: string;
    entity?: string;
  } = request.body ?? {};
  const event = await auditor.createEvent({
    eventId: operationId.replace(
      /[A-Z]/g,
      letter => `-${letter.toLowerCase()}`,
    ),
    severityLevel: GRAVE.includes(operationId) ? 'high' : 'medium',
    request,
    meta: {
      app,
      stage,
      release: release ? Number(release) : body.release,
      reason: body.reason,
      takeOver: body.takeOver,
      pipeline: body.pipeline,
      entity: body.entity,
    },
  });
  let result: T;
  try {
    result = await work();
  } catch (error) {
    await event.fail({ error: toError(error) });
    throw error;
  }
  await event.success();
  return result;
}
