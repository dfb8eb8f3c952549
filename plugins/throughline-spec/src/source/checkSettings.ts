import { settingsForStage } from '../defaults/overrides';
import {
  keepsFiaas,
  resolveSettings,
  type ResolvedSettings,
} from '../defaults/resolveSettings';
import type { SourceDocument } from '../documents/SourceDocument';
import type { Settings } from '../formats/appSpec';
import { SOURCE_LIMITS } from '../limits';
import { warning, type Finding, type Path, type Report } from '../lint/finding';
import type { Platform } from '../platform/platform';
import { isReplacedLabel } from '../render/metadata';
import type { SpecReading } from './readSpec';

/** Checks a spec alone and with each stage's overrides, and returns those variants of it. */
export function checkSettings(
  { spec, report }: SpecReading,
  document: SourceDocument,
  platform?: Platform,
): ResolvedSettings[] {
  const inherited = new Set<string>();
  const base = check(spec, platform, finding => {
    inherited.add(finding.message);
    report(finding);
  });
  const variants = [base];
  let found = 0;
  const checkStage = (stage: string): ResolvedSettings =>
    check(settingsForStage(spec, stage), platform, finding => {
      if (finding.severity === 'error') found += 1;
      if (!inherited.has(finding.message))
        report(placeInStage(finding, stage, document));
    });
  for (const stage of Object.keys(spec.stages ?? {}).slice(
    0,
    SOURCE_LIMITS.stages,
  )) {
    // Every stage repeats the errors that it inherits, so past what can be listed there is only cost.
    if (found > SOURCE_LIMITS.problems) break;
    variants.push(checkStage(stage));
  }
  return variants;
}

function check(
  settings: Settings,
  platform: Platform | undefined,
  report: Report,
): ResolvedSettings {
  const fiaas = keepsFiaas(settings, platform);
  for (const [object, labels] of Object.entries(settings.labels ?? {})) {
    for (const label of Object.keys(labels).filter(key =>
      isReplacedLabel(key, fiaas),
    )) {
      const message = `labels.${object} sets ${label}, and Throughline's own value replaces it`;
      report({
        ...warning(['labels', object, label], message, 'Remove it.'),
        atKey: true,
      });
    }
  }
  return resolveSettings(settings, report, fiaas);
}

/** Points at the override that brought the problem about. */
function placeInStage(
  finding: Finding,
  stage: string,
  document: SourceDocument,
): Finding {
  const inStage = (path: Path): Path => ['stages', stage, ...path];
  const involved = [finding.path, ...(finding.basis ?? [])];
  return {
    ...finding,
    message: `in the stage ${stage}, ${finding.message}`,
    path:
      involved.map(inStage).find(path => document.has(path)) ??
      inStage(finding.path),
    basis: [...involved, ...involved.map(inStage)],
  };
}
