import type { Config } from '@backstage/config';
import type {
  DoctorFinding,
  LoopHealth,
  Problem,
} from '@throughline/backstage-plugin-common';
import type { Settings } from '../../config/settings';

/** Settings that are invalid stop the start. These are the valid ones that are likely to be a mistake. */
export function examineConfig(
  {
    config,
    settings,
    storage,
  }: { config: Config; settings: Settings; storage?: Problem },
  loop: LoopHealth,
): DoctorFinding[] {
  const findings: DoctorFinding[] = [];
  const add = (
    status: DoctorFinding['status'],
    message: string,
    fix?: string,
  ) => findings.push({ area: 'config', status, message, fix });

  const pipelines = Object.keys(settings.pipelines);
  if (pipelines.length === 0)
    add(
      'error',
      'There is no pipeline.',
      'Add stages under throughline.pipelines.default.',
    );
  else add('ok', `The settings are valid. Pipelines: ${pipelines.join(', ')}.`);
  if (settings.allowedSources.length === 0)
    add(
      'warning',
      "No repo's files may be read.",
      'List where they may be in throughline.allowedSources.',
    );
  if (storage) add(storage.severity, storage.message, storage.fix);
  if (!config.getOptionalBoolean('permission.enabled'))
    add(
      'warning',
      'Permissions are off, so anyone who is signed in may promote to any stage.',
      'Set permission.enabled, and write a policy.',
    );
  for (const problem of loop.problems)
    add(loop.status === 'stalled' ? 'error' : 'warning', problem);
  return findings;
}
