import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { ConflictError, InputError } from '@backstage/errors';
import { workloadOfFile } from '@throughline/backstage-plugin-spec';
import {
  API_VERSION,
  CONTEXT_FILE,
  ourDocument,
  toYaml,
} from './composeSource';
import { readDocuments, readsAs, valueAt, withValue } from './documents';
import type { SourceDraft } from './SourceDraft';
import { spliceDocument, spliceItem } from './splice';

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
  change(draft, place, withValue(place.value, path, [...names, name]), text =>
    spliceItem(text, place.index, path, name),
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
    .filter(({ content }) =>
      hint(Buffer.from(content).toString('latin1').replaceAll('\0', '')),
    )
    .flatMap(({ path }) => placesIn(draft, path))
    .find(matches);
}

function placesIn(draft: SourceDraft, file: string): Place[] {
  return readDocuments({
    path: posix.join(draft.folder, file),
    content: draft.text(file),
  }).map((value, index) => ({ file, index, value }));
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
  const place = { file, index, value };
  change(draft, place, value, text =>
    spliceDocument(text, index, toYaml(value)),
  );
  return place;
}

function change(
  draft: SourceDraft,
  { file, index }: Place,
  wanted: unknown,
  splice: (text: string) => string,
): void {
  const expected = placesIn(draft, file).map(({ value }) => value);
  expected[index] = wanted;
  const edited = splice(draft.text(file));
  if (!readsAs(edited, expected))
    throw new InputError(
      `${posix.join(draft.folder, file)} cannot be changed safely. Write its context as plain maps and lists, without anchors or aliases.`,
    );
  draft.edit(file, edited);
}
