import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { ConflictError, InputError } from '@backstage/errors';
import {
  decodeText,
  workloadOfFile,
  type YamlEditor,
} from '@throughline/backstage-plugin-spec';
import {
  API_VERSION,
  CONTEXT_FILE,
  ourDocument,
  toYaml,
} from './composeSource';
import { editorOf, valueAt } from './documents';
import type { SourceDraft } from './SourceDraft';

/** One document of the draft. */
interface Place {
  file: string;
  index: number;
  value: unknown;
}

/** Adds a Task or an Evaluation to context.yaml, or replaces it where it is. */
export function defineCheck(
  draft: SourceDraft,
  kind: string,
  name: string,
  spec: object,
): void {
  const wanted = ourDocument(kind, name, spec);
  const existing = findOurs(draft, kind, name);
  if (existing) {
    const same = isDeepStrictEqual(
      structuredClone(valueAt(existing.value, ['spec'])),
      structuredClone(spec),
    );
    if (same) return;
    if (!draft.overwrite)
      throw new ConflictError(
        `Nothing was written, because ${posix.join(draft.folder, existing.file)} has another ${kind} named ${name}. Set overwrite: true to replace it.`,
      );
  }
  putDocument(draft, wanted, existing);
}

/** Adds a name to one of the lists of the app's context, or of a workload's. */
export function listCheck(
  draft: SourceDraft,
  name: string,
  { list, app, workload }: { list: string; app?: string; workload?: string },
): void {
  const place = workload
    ? findWorkload(draft, workload)
    : ensureContext(draft, app);
  const path = [
    ...(valueAt(place.value, ['apiVersion']) ? ['spec'] : []),
    ...(workload ? ['context'] : []),
    list,
  ];
  const names = [valueAt(place.value, path) ?? []].flat();
  if (names.map(String).includes(name)) return;
  change(draft, place.file, editor =>
    editor.set([place.index, ...path, names.length], name),
  );
}

function ensureContext(draft: SourceDraft, app: string | undefined): Place {
  const found =
    findOurs(draft, 'AppContext') ??
    find(
      draft,
      text => text.includes('KeptnApp'),
      ({ value }) => {
        const kind = valueAt(value, ['kind']);
        const isOld = String(valueAt(value, ['apiVersion'])).endsWith(
          '/v1alpha3',
        );
        return kind === 'KeptnAppContext' || (kind === 'KeptnApp' && isOld);
      },
    );
  if (found) return found;
  if (!app)
    throw new InputError(
      `${draft.folder} has no AppContext. Set app to the app's name, and one is written.`,
    );
  return putDocument(draft, ourDocument('AppContext', app));
}

function findWorkload(draft: SourceDraft, name: string): Place {
  const { app, definition } = draft.parse();
  const isIts = (file: string) => (workloadOfFile(file) ?? app) === name;
  const found =
    findOurs(draft, 'Workload', name) ??
    draft.files
      .filter(({ path }) => isIts(path))
      .flatMap(({ path }) => placesIn(draft, path))
      .find(({ value }) => value && !valueAt(value, ['apiVersion']));
  if (found) return found;
  const known = definition?.workloads.map(workload => workload.name).join(', ');
  throw new InputError(
    `${draft.folder} has no workload named ${name}${known ? `, only ${known}` : ''}. Add it first; for the workload of a fiaas.yml, set app.`,
  );
}

function findOurs(
  draft: SourceDraft,
  kind: string,
  name?: string,
): Place | undefined {
  return find(
    draft,
    text =>
      [...text.matchAll(/kind\W{1,9}(?=(\w{1,63}))/g)].some(([, found]) =>
        found.startsWith(kind),
      ),
    ({ value }) =>
      valueAt(value, ['apiVersion']) === API_VERSION &&
      valueAt(value, ['kind']) === kind &&
      (name === undefined ||
        String(valueAt(value, ['metadata', 'name'])) === name),
  );
}

/** Only files with the hint are opened: the others may be another tool's, or in an encoding that we only read. */
function find(
  draft: SourceDraft,
  hint: (text: string) => boolean,
  matches: (place: Place) => boolean,
): Place | undefined {
  return draft.files
    .filter(({ content }) => {
      const text = decodeText(content);
      // Opening a file with a zero byte says what is wrong with it.
      return hint(text) || text.includes('\0');
    })
    .flatMap(({ path }) => placesIn(draft, path))
    .find(matches);
}

function open(draft: SourceDraft, file: string): YamlEditor {
  return editorOf({
    path: posix.join(draft.folder, file),
    content: draft.text(file),
  });
}

function placesIn(draft: SourceDraft, file: string): Place[] {
  return open(draft, file).documents.map((value, index) => ({
    file,
    index,
    value,
  }));
}

function putDocument(
  draft: SourceDraft,
  value: object,
  existing?: Place,
): Place {
  const { file, index } = existing ?? {
    file: CONTEXT_FILE,
    index: placesIn(draft, CONTEXT_FILE).length,
  };
  change(draft, file, editor => editor.putDocument(index, toYaml(value)));
  return { file, index, value };
}

function change(
  draft: SourceDraft,
  file: string,
  edit: (editor: YamlEditor) => void,
): void {
  const editor = open(draft, file);
  edit(editor);
  draft.edit(file, editor.text);
}
