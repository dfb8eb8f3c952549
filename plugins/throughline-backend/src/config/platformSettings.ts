import { resolvePlatform } from '@throughline/backstage-plugin-spec';
import { z } from 'zod';
import { messageOf } from '../runtime/messageOf';
import { explained } from './fields';

/** Left as it is written, since a stage's and an app's are laid over it. */
export const platformSettings = explained(
  z.record(z.string(), z.unknown()),
  explainInvalidPlatform,
);

function explainInvalidPlatform(layer: unknown): string | undefined {
  try {
    resolvePlatform(layer);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
