import { NotFoundError } from '@backstage/errors';
import type { Pipelines } from '../config/Pipelines';
import type { StageKey } from '../model/stages';
import type { Call } from './routes';

/** The stage in the path. Throws unless one of the app's pipelines has it. */
export function stageOf(
  pipelines: Pipelines,
  { app, params: { stage } }: Call,
): StageKey {
  const names = new Set(
    pipelines.allStagesOf(app.name).map(({ name }) => name),
  );
  if (!names.has(stage))
    throw new NotFoundError(
      `There is no stage "${stage}". Use one of ${[...names].join(', ')}.`,
    );
  return { app: app.name, stage };
}

/** The validated body, and who sent it. A blank reason is none. */
export function requestOf<Body extends { reason?: string }>({
  body,
  caller,
}: Call): Body & { by: string } {
  const request = body as Body;
  return {
    ...request,
    reason: request.reason?.trim() || undefined,
    by: caller,
  };
}
