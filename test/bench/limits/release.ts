import {
  pipelinesOf,
  registriesOf,
  settingsOf,
} from '@throughline/backstage-plugin-backend/src/__testUtils__/pipelinesOf';
import { digest } from '@throughline/backstage-plugin-backend/src/runtime/digest';
import { MetricProviders } from '@throughline/backstage-plugin-backend/src/metrics/MetricProviders';
import { checkRequest } from '@throughline/backstage-plugin-backend/src/engine/releases/checkRequest';
import { composeSnapshot } from '@throughline/backstage-plugin-backend/src/engine/releases/composeSnapshot';
import { rehearse } from '@throughline/backstage-plugin-backend/src/engine/releases/rehearse';
import type { Snapshot } from '@throughline/backstage-plugin-backend/src/model/releases/types';
import type { App } from '@throughline/backstage-plugin-backend/src/model/apps';
import {
  formatProblem,
  type Problem,
  type ReleaseRequest,
} from '@throughline/backstage-plugin-common';
import { parseSource } from '@throughline/backstage-plugin-spec';
import { yamlOf } from '../../rig/putFile';
import type { Files } from './sources';

export const APP = 'shop';

const throughline = {
  pipelines: {
    default: {
      stages: [{ name: 'dev', cluster: 'local', namespace: '{{ app }}' }],
    },
  },
  platform: { ingressSuffixes: ['{{ app }}.example.com'] },
  metrics: {
    providers: [{ name: 'prometheus', url: 'http://127.0.0.1:9090' }],
  },
};
const settings = settingsOf(throughline);
const rules = {
  pipelines: pipelinesOf(throughline),
  registries: registriesOf({
    settings,
    metrics: new MetricProviders(settings.metrics.providers, new Map()),
  }),
};
const app = { name: APP, entity: {} } as App;

function reader(files: Files) {
  const source = Object.entries(files).map(([path, content]) => ({
    path,
    content: Buffer.from(yamlOf(content)),
  }));
  return () => parseSource(source, { app: APP });
}

function refuse(problems: Problem[]): never {
  throw new Error(problems.slice(0, 3).map(formatProblem).join('\n'));
}

/** What cutting a release computes: it parses the files, composes the snapshot, and rehearses it for one stage. */
export function release(
  files: Files,
  request: ReleaseRequest = {},
): () => Snapshot {
  const read = reader(files);
  return () => {
    checkRequest(request);
    const { definition, problems } = read();
    if (!definition) refuse(problems);
    const composed = composeSnapshot({
      app: APP,
      definition,
      request,
      heritage: { workloads: new Map(), artifacts: new Map() },
    });
    const snapshot = composed.snapshot ?? refuse(composed.problems);
    const faults = rehearse(app, snapshot, rules);
    if (faults.length > 0) refuse(faults);
    digest(snapshot);
    return snapshot;
  };
}

/** Parses files that have this problem. */
export function lint(files: Files, problem: string): () => void {
  const read = reader(files);
  return () => {
    const { problems } = read();
    if (!problems.some(({ message }) => message.includes(problem)))
      refuse(problems);
  };
}
