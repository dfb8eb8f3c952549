import type { AppSpec, Settings } from '../formats/appSpec';
import type { TlsSettings } from '../formats/extensions';
import { PROBE_HANDLERS } from '../formats/healthchecks';
import { mergeByKey } from '../values/maps';

/** The spec as one stage sees it. */
export function settingsForStage(spec: AppSpec, stage: string): Settings {
  const { stages = {} } = spec;
  if (!Object.hasOwn(stages, stage)) return withOneSpelling(spec);

  const override = withOneSpelling(stages[stage]);
  const settings = mergeByKey<Settings>(withOneSpelling(spec), override);
  const [inherited, own] = [spec.extensions?.tls, override.extensions?.tls];
  if (inherited !== undefined && own !== undefined)
    settings.extensions = {
      ...settings.extensions,
      tls: { ...expandTls(inherited), ...expandTls(own) },
    };
  for (const kind of ['liveness', 'readiness'] as const) {
    const stated = override.healthchecks?.[kind] ?? {};
    if (!PROBE_HANDLERS.some(handler => handler in stated)) continue;
    // Otherwise an inherited http probe would win over the stage's own tcp probe.
    const probe = { ...settings.healthchecks?.[kind] };
    for (const handler of PROBE_HANDLERS)
      if (!(handler in stated)) delete probe[handler];
    settings.healthchecks = { ...settings.healthchecks, [kind]: probe };
  }
  return settings;
}

function withOneSpelling({ nodeSelector, ...settings }: Settings): Settings {
  return nodeSelector
    ? {
        ...settings,
        node_selector: { ...nodeSelector, ...settings.node_selector },
      }
    : settings;
}

export function expandTls(tls: TlsSettings | boolean = {}): TlsSettings {
  return typeof tls === 'boolean' ? { enabled: tls } : tls;
}
