import { findBinaries } from '@throughline/local-stack';
import { execFile } from 'node:child_process';
import { cpSync, globSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { parseAllDocuments, stringify } from 'yaml';
import { inRepo, readRepoFile } from '../paths';

export interface Rule {
  apiGroups: string[];
  resources: string[];
  resourceNames?: string[];
  verbs: string[];
}

export interface DeployedObject {
  kind: string;
  metadata: { name: string; namespace?: string };
  subjects?: Array<{ kind: string; name: string }>;
  rules?: Rule[];
}

export interface Build {
  /** `base`, or a component on top of it. */
  folder: string;
  text: string;
  objects: DeployedObject[];
}

/** What kubectl makes of `deploy/base`, alone and with each component. */
export async function buildDeploy(): Promise<Build[]> {
  const { paths } = await findBinaries({ onProgress: console.error });
  const components = globSync('*/kustomization.yaml', { cwd: inRepo('deploy') })
    .filter(path => /^kind: Component$/m.test(readRepoFile(`deploy/${path}`)))
    .map(dirname)
    .sort();

  const dir = mkdtempSync(join(tmpdir(), 'throughline-kustomize-'));
  try {
    cpSync(inRepo('deploy'), join(dir, 'deploy'), { recursive: true });
    const builds: Build[] = [];
    for (const folder of ['base', ...components]) {
      writeFileSync(
        join(dir, 'kustomization.yaml'),
        stringify({
          resources: ['deploy/base'],
          components: folder === 'base' ? [] : [`deploy/${folder}`],
        }),
      );
      const { stdout: text } = await promisify(execFile)(paths.kubectl, [
        'kustomize',
        dir,
      ]);
      const objects = parseAllDocuments(text).map(found => found.toJS());
      builds.push({ folder, text, objects });
    }
    return builds;
  } finally {
    rmSync(dir, { recursive: true });
  }
}
