import {
  pipelinesOf,
  settingsOf,
} from '@throughline/backstage-plugin-backend/src/__testUtils__/pipelinesOf';
import type { App } from '@throughline/backstage-plugin-backend/src/model/apps';
import { SourceReader } from '@throughline/backstage-plugin-backend/src/sources/SourceReader';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { lstat, readdir, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { tell } from './figures';

const ROUNDS = 5;
const STAGES = ['dev', 'staging', 'prod'].map(name => ({
  name,
  cluster: 'local',
  namespace: `{{ app }}-${name}`,
}));

/** The reader's processor time to find a folder on disk unchanged, over that of a plain client which lists it and looks at each file. */
export async function idlePollRatio(count = 1_000): Promise<number> {
  const root = await realpath(mkdtempSync(join(tmpdir(), 'throughline-poll-')));
  try {
    const reader = new SourceReader({
      pipelines: pipelinesOf({ pipelines: { default: { stages: STAGES } } }),
      allowedSources: [`file:${root}`],
      sharedChecks: settingsOf().sharedChecks,
      formerStages: async () => new Map(),
      // No source has a URL.
      integrations: undefined as never,
      urlReader: undefined as never,
    });
    const apps = Array.from({ length: count }, (_, at) => appIn(root, at));
    for (const app of apps) app.source.etag = (await reader.read(app)).etag;

    const ours = async (app: App) => {
      if (await reader.readIfChanged(app, app.source.etag))
        throw new Error(`${app.name} was read again.`);
    };
    const plain = async ({ name }: App) => {
      for (const file of await readdir(join(root, name)))
        await lstat(join(root, name, file));
    };
    const least = [Infinity, Infinity];
    for (let round = 0; round < ROUNDS; round++)
      for (const [side, look] of [ours, plain].entries()) {
        const before = process.cpuUsage();
        for (const app of apps) await look(app);
        const { user, system } = process.cpuUsage(before);
        least[side] = Math.min(least[side], (user + system) / count);
      }
    tell(
      `An unchanged folder takes ${least[0].toFixed(0)} µs, and the plain client ${least[1].toFixed(0)} µs`,
    );
    return least[0] / least[1];
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

function appIn(root: string, at: number): App {
  const name = `app${at}`;
  mkdirSync(join(root, name));
  for (const file of ['api.yaml', 'web.yaml'])
    writeFileSync(
      join(root, name, file),
      'version: 3\nimage: api:1\ningress: []\n',
    );
  return {
    name,
    life: 'active',
    revision: 1,
    source: { problems: [] },
    entity: {
      ref: `component:default/${name}`,
      tags: [],
      kubernetesId: name,
      source: `dir:${name}`,
      location: `file:${join(root, 'catalog-info.yaml')}`,
    },
  };
}
