import type { StageStatus } from '@throughline/backstage-plugin-common';
import type { Backend } from './Backend';
import { Refusal } from './Terminal';

/**
 * A stage as it is before a request, to tell whether that request changed anything.
 * Absent if it cannot be read: the request must go ahead anyway, and gives its own errors.
 */
export async function peekAtStage(
  backend: Backend,
  app: string,
  stage: string,
): Promise<StageStatus | undefined> {
  try {
    const { stages } = await backend.call((client, options) =>
      client.getStatus(app, options),
    );
    return stages.find(({ name }) => name === stage);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
