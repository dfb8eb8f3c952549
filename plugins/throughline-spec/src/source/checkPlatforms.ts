import { settingsForStage } from '../defaults/overrides';
import { keepsFiaas, resolveSettings } from '../defaults/resolveSettings';
import type { WorkloadDefinition } from '../definition';
import type { SourceDocument } from '../documents/SourceDocument';
import type { Finding } from '../lint/finding';
import type { Platform } from '../platform/platform';
import { renderSettings } from '../render/renderWorkload';
import type { SpecReading } from './readSpec';

export interface Target {
  stage: string;
  platform: Platform;
}

/** Renders the spec for each stage, to report what it asks for and the operator does not offer there. */
export function checkPlatforms(
  {
    app,
    workload,
    targets,
  }: { app: string; workload: WorkloadDefinition; targets: Target[] },
  { spec, report }: SpecReading,
  document: SourceDocument,
): void {
  const said = new Set<string>();
  const identify = ({ path, message }: Finding): string =>
    JSON.stringify([path, message]);
  for (const { stage, platform } of targets) {
    const settings = settingsForStage(spec, stage);
    // What is wrong on any platform has been reported already.
    resolveSettings(
      settings,
      finding => said.add(identify(finding)),
      keepsFiaas(settings, platform),
    );
    const input = {
      app,
      stage,
      workload,
      platform,
      image: 'image',
      namespace: 'default',
      anyNamespace: true,
    };
    renderSettings(input, settings, finding => {
      if (said.has(identify(finding))) return;
      said.add(identify(finding));
      const [key, ...rest] = finding.path;
      const spellings =
        key === 'node_selector'
          ? [finding.path, ['nodeSelector', ...rest]]
          : [finding.path];
      const places = [
        ...spellings.map(path => ['stages', stage, ...path]),
        ...spellings,
      ];
      report({
        ...finding,
        message:
          targets.length > 1
            ? `in the stage ${stage}, ${finding.message}`
            : finding.message,
        path:
          (key !== undefined && places.find(path => document.has(path))) ||
          finding.path,
      });
    });
  }
}
