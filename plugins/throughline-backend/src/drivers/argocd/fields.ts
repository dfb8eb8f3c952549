import { StepFailure } from '@throughline/backstage-plugin-node';
import {
  splitImage,
  type Assignment,
} from '@throughline/backstage-plugin-spec';
import {
  revisionsOf,
  sourcesOf,
  type Application,
  type Resolved,
  type Source,
  type Sourced,
} from './application';
import { pickSource, sourceIdOf } from './pickSource';

/** An assignment, placed in one of an Application's sources. */
export type Field = Assignment & {
  index: number;
  /** Names it in claims and to people. It outlasts a reordering of the sources. */
  id: string;
};

export const SECTIONS: Record<Field['field'], string[]> = {
  revision: ['targetRevision'],
  'kustomize-image': ['kustomize', 'images'],
  'helm-value': ['helm', 'parameters'],
};

/** Throws if an assignment has no one source, or two disagree. */
export function fieldsOf(
  application: Application,
  assignments: Assignment[],
): Field[] {
  const sources = sourcesOf(application.spec);
  const fields = assignments.map((assignment): Field => {
    const index = pickSource(application, assignment);
    const key = 'key' in assignment ? `[${assignment.key}]` : '';
    const id = `${SECTIONS[assignment.field].join('.')}${key} of ${sourceIdOf(sources[index])}`;
    return { ...assignment, index, id };
  });
  for (const field of fields) {
    const other = fields.find(
      ({ id, value }) => id === field.id && value !== field.value,
    );
    if (other)
      throw new StepFailure(
        `${field.of.kind} ${field.of.name} and ${other.of.kind} ${other.of.name} set ${field.id} to different values. Give each its own place under "set"`,
      );
  }
  return fields;
}

export function isSet(sourced: Sourced | undefined, field: Field): boolean {
  const source = sourcesOf(sourced).at(field.index);
  if (field.field === 'revision') return source?.targetRevision === field.value;
  if (field.field === 'kustomize-image') {
    const entry = source?.kustomize?.images?.findLast(
      image => imageNameOf(image) === field.key,
    );
    return entry?.slice(entry.indexOf('=') + 1) === field.value;
  }
  const parameter = source?.helm?.parameters?.findLast(
    ({ name }) => name === field.key,
  );
  return (
    parameter !== undefined &&
    (parameter.value ?? '') === toHelmText(field.value) &&
    (parameter.forceString === true ||
      !/^([-+]?\d+|true|false|null)$/i.test(field.value))
  );
}

/** Whether a comparison or a sync was of these values. A branch, tag or range resolves to something else, and is taken at its word. */
export function reflects(
  sourced: Sourced | undefined,
  resolved: Resolved | undefined,
  fields: Field[],
): boolean {
  const plain = (version = '') =>
    version.toLowerCase().replace(/^v/, '').replace('_', '+');
  return fields.every(field => {
    if (!isSet(sourced, field)) return false;
    const pinned = sourcesOf(sourced)[field.index].chart
      ? /^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/
      : /^[a-f\d]{40}$/i;
    return (
      field.field !== 'revision' ||
      !pinned.test(field.value) ||
      plain(revisionsOf(resolved)[field.index]) === plain(field.value)
    );
  });
}

/** The part of the spec to patch. All else in the sources stays, and so does the order of their lists. */
export function withFields(spec: Sourced, fields: Field[]): Sourced {
  const sources = [...sourcesOf(spec)];
  const unset = fields.filter(field => !isSet(spec, field));
  for (const field of unset)
    sources[field.index] = withField(sources[field.index], field);
  if (unset.length === 0) return {};
  return spec.sources?.length ? { sources } : { source: sources[0] };
}

function withField(source: Source, field: Field): Source {
  const { value } = field;
  if (field.field === 'revision') return { ...source, targetRevision: value };
  const { key } = field;
  if (field.field === 'kustomize-image') {
    const entry =
      splitImage(value).repository === key ? value : `${key}=${value}`;
    const images = put(
      source.kustomize?.images,
      entry,
      image => imageNameOf(image) === key,
    );
    return { ...source, kustomize: { ...source.kustomize, images } };
  }
  const parameters = put(
    source.helm?.parameters,
    { name: key, value: toHelmText(value), forceString: true },
    ({ name }) => name === key,
  );
  return { ...source, helm: { ...source.helm, parameters } };
}

function put<T>(
  list: T[] | undefined,
  item: T,
  replaces: (old: T) => boolean,
): T[] {
  const old = list ?? [];
  const index = old.findIndex(replaces);
  return old
    .filter(other => !replaces(other))
    .toSpliced(index < 0 ? old.length : index, 0, item);
}

function imageNameOf(entry: string): string {
  return splitImage(entry.split('=')[0]).repository;
}

/** Argo CD expands `$NAME`, and Helm's --set-string gives a meaning to commas, backslashes and a leading brace. */
function toHelmText(value: string): string {
  return value.replace(/[\\,]|^\{/g, '\\$&').replaceAll('$', () => '$$');
}
