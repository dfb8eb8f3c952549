import type { Problem } from '@throughline/backstage-plugin-common';
import type { SourceFile } from '../documents/files';
import { openSingleDocument } from '../documents/openFile';
import { arrangeProblems, hasError } from '../documents/problems';
import { platformLayer, type PlatformLayer } from './platform';

export interface ParsedPlatform {
  /** A layer for `resolvePlatform`. Absent if any problem is an error. */
  platform?: PlatformLayer;
  problems: Problem[];
}

/** Reads a file of platform keys, or an app-config that has them under `throughline.platform`. */
export function parsePlatform(file: SourceFile): ParsedPlatform {
  const problems: Problem[] = [];
  const whole = openSingleDocument(file, problems);
  whole?.reportFaults(false);
  const document = whole?.has(['throughline'])
    ? whole.at(['throughline', 'platform'])
    : whole;
  const stated = document?.read(platformLayer) ?? {};
  // An app-config writes `$${` for a `${` that Backstage must not fill in.
  const platform: PlatformLayer =
    document === whole
      ? stated
      : JSON.parse(JSON.stringify(stated).replaceAll('$${', '${'));
  // As in resolvePlatform, an unknown key is never only a warning.
  const strict = problems.map((problem): Problem => ({
    ...problem,
    severity: 'error',
  }));
  return {
    ...(!hasError(strict) && { platform }),
    problems: arrangeProblems(strict),
  };
}
