import { resolvePackagePath } from '@backstage/backend-plugin-api';
import { readFileSync } from 'node:fs';

const name = '@throughline/backstage-plugin-backend';
const { version } = JSON.parse(
  readFileSync(resolvePackagePath(name, 'package.json'), 'utf8'),
) as { version: string };

/** The instrumentation scope of all spans and metrics. */
export const SCOPE = { name, version };
