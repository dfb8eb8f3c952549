import { InputError } from '@backstage/errors';
import { YamlEditor } from '@throughline/backstage-plugin-spec';
import type { TextFile } from './Workspace';

/** `refusal` is the message for an edit that would change something else too, above all through an anchor. */
export function editorOf(
  { path, content }: TextFile,
  refusal = `${path} cannot be changed safely. Write its context as plain maps and lists, without anchors or aliases.`,
): YamlEditor {
  return new YamlEditor(content, {
    // The actions have asked for overwrite by then.
    replacesCollections: true,
    unreadable: ({ message, line }) =>
      new InputError(
        `${line ? `${path}:${line} is not valid YAML` : `${path} cannot be edited`}: ${message}. Fix it, or the step that writes it.`,
      ),
    refused: () => new InputError(refusal),
  });
}

export function valueAt(document: unknown, path: string[]): unknown {
  return path.reduce<unknown>(
    (value, key) =>
      (value as Record<string, unknown> | null | undefined)?.[key],
    document,
  );
}
