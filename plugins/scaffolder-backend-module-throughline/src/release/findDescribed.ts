import { posix } from 'node:path';
import type { Entity } from '@backstage/catalog-model';
import { decodeText } from '@throughline/backstage-plugin-spec';
import { findAppEntity } from '../files/findAppEntity';
import { Workspace } from '../files/Workspace';

export interface Described {
  entity: Entity;
  /** Present if the run has published the entity's folder as a repo. */
  commit?: string;
}

/** The entity in the run's workspace that asks for the app, if there is one. */
export async function findDescribed(
  workspacePath: string,
  app: string,
): Promise<Described | undefined> {
  const workspace = new Workspace(workspacePath, '.');
  const found: Described[] = [];
  for (const path of await workspace.findYaml('.')) {
    const content = await workspace.read(path);
    const entity = content && findAppEntity(decodeText(content), app);
    if (entity)
      found.push({ entity, commit: await headAbove(workspace, path) });
  }
  return found.find(({ commit }) => commit) ?? found.at(0);
}

/** Backstage's publish actions make a Git repo of the folder that they push, but record no URL in it. */
async function headAbove(
  workspace: Workspace,
  path: string,
): Promise<string | undefined> {
  // A submodule's .git is a file, which the workspace refuses to read through.
  const read = async (file: string) =>
    (await workspace.read(file).catch(() => undefined))?.toString().trim();
  for (let folder = path; folder !== '.';) {
    folder = posix.dirname(folder);
    const head = await read(`${folder}/.git/HEAD`);
    if (head === undefined) continue;
    const ref = /^ref: (refs\/.+)$/.exec(head)?.[1];
    const commit = ref ? await read(`${folder}/.git/${ref}`) : head;
    return commit && /^[0-9a-f]{40,64}$/.test(commit) ? commit : undefined;
  }
  return undefined;
}
