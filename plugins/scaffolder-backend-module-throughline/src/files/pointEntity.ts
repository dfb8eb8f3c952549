import { posix } from 'node:path';
import type { Entity } from '@backstage/catalog-model';
import { InputError } from '@backstage/errors';
import { parseSourceAnnotation } from '@throughline/backstage-plugin-common';
import { annotateCatalogInfo } from './catalogInfo';
import { toYaml } from './composeSource';
import { findAppEntity } from './findAppEntity';
import type { SourceDraft } from './SourceDraft';
import type { TextFile } from './Workspace';

export interface EntityEdit {
  /** Empty if the entity is already as it should be. */
  files: TextFile[];
  /** Why the backend would not follow the annotation. */
  fault?: string;
  /** The entity, if this edit is what makes it ask for the app. */
  claimant?: Entity;
  /** The edit starts the entity's file. */
  isNewFile: boolean;
}

/** Points the app's entity at the draft's folder. `entity` starts a file that does not exist. */
export async function pointEntity(
  { workspace, folder, overwrite }: SourceDraft,
  input: { name: string; catalogInfoPath?: string; entity?: object },
): Promise<EntityEdit> {
  const path = workspace.normalize(
    input.catalogInfoPath ?? 'catalog-info.yaml',
  );
  const stored = await workspace.readText(path);
  const file =
    stored ?? (input.entity && { path, content: toYaml(input.entity) });
  if (!file)
    throw new InputError(
      `There is no ${path} to annotate. Write it in an earlier step, or set catalogInfoPath.`,
    );
  const location = `dir:${posix.relative(posix.dirname(path), folder) || '.'}`;
  const content = annotateCatalogInfo(file, {
    app: input.name,
    location,
    overwrite,
  });
  const parsed = parseSourceAnnotation(location);
  return {
    claimant:
      stored && findAppEntity(stored.content, input.name)
        ? undefined
        : findAppEntity(content, input.name),
    isNewFile: !stored,
    files: content === stored?.content ? [] : [{ path, content }],
    fault:
      'fault' in parsed
        ? `The portal will not read ${folder} for ${path}. ${parsed.fault.message} ${parsed.fault.fix}`
        : undefined,
  };
}
