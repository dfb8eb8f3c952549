import {
  splitImage,
  type Assignment,
  type YamlPath,
} from '@throughline/backstage-plugin-spec';
import { repositoryOf } from '../../../workloads/arrival/images';
import { joinImage, transformImage, type ImageEntry } from './kustomizeImages';
import type { KeyEdit } from './types';
import { refusal, type YamlFile } from './YamlFile';

export type ImageAssignment = Extract<Assignment, { field: 'kustomize-image' }>;

export type PlacedEntry = ImageEntry & { path: YamlPath };

/** In the order in which Kustomize applies them. `imageTags` is the list's older name. */
export function imageEntries(file: YamlFile): PlacedEntry[] {
  return [...file.entries('images'), ...file.entries('imageTags')].map(
    path => ({
      path,
      name: file.textOf(path, 'name'),
      newName: file.textOf(path, 'newName'),
      newTag: file.textOf(path, 'newTag'),
      digest: file.textOf(path, 'digest'),
    }),
  );
}

/** The keys that give an image its version. `all` are the release's images in this file. */
export function imageEdits(
  file: YamlFile,
  assignment: ImageAssignment,
  all: ImageAssignment[],
): KeyEdit[] {
  const { key: name, value: image } = assignment;
  const { repository, tag, digest = '' } = splitImage(image);
  const newTag = tag ?? (digest ? '' : 'latest');
  const found = findEntries(file, imageEntries(file), assignment, all);
  const fresh = {
    path: [
      ...file.field([file.first], 'images'),
      file.entries('images').length,
    ],
    ...{ name, newName: '', newTag: '', digest: '' },
  };
  return (found.length > 0 ? found : [fresh]).flatMap(entry => {
    const edit = (field: keyof ImageEntry, value: string): KeyEdit => ({
      path: file.field(entry.path, field),
      // An emptied field keeps its line, and so its comment.
      value: value || entry[field] ? value : undefined,
      label: `${field} of ${entry.name}`,
    });
    return [
      ...(entry === fresh ? [{ ...edit('name', name), label: undefined }] : []),
      ...(needsNewName(entry, name, repository)
        ? [edit('newName', repository)]
        : []),
      edit('newTag', newTag),
      edit('digest', digest),
    ];
  });
}

/** The entries for an image: by its name, or else by another spelling, by the name with a tag, or by what they rename to. */
function findEntries(
  file: YamlFile,
  entries: PlacedEntry[],
  { key: name, value: image }: ImageAssignment,
  all: ImageAssignment[],
): PlacedEntry[] {
  const isTagless = (text: string) => splitImage(text).repository === text;
  const free = entries.filter(
    entry => entry.name === name || !all.some(({ key }) => key === entry.name),
  );
  const named = free.filter(entry => isSame(entry.name, name));
  const tagless = named.filter(entry => isTagless(entry.name));
  if (tagless.length > 0) return tagless;

  const found =
    named.length > 0
      ? named
      : free.filter(
          ({ newName }) => isSame(name, image) && isSame(newName, name),
        );
  const other = found.find(
    ({ newTag, digest }) =>
      newTag !== found[0].newTag || digest !== found[0].digest,
  );
  if (!other) return found;
  throw refusal(file.path, `the image ${name}`, {
    cause: `the entries ${found[0].name} and ${other.name} under "images" both stand for it, at different versions`,
    fix: 'Give the one that is meant a name with no tag, and put that name in "set.kustomize.image"',
  });
}

/** A stage may pull from a registry of its own. Only a release that names another repository than the manifests do replaces that. */
function needsNewName(
  { newName }: ImageEntry,
  name: string,
  repository: string,
): boolean {
  if (isSame(name, repository)) return false;
  if (!newName) return true;
  const [, host, path] =
    /^([^/]*)(?:\/library)?(\/.*)$/.exec(repositoryOf(repository)) ?? [];
  const current = repositoryOf(newName);
  const isMirror = !current.startsWith(`${host}/`) && current.endsWith(path);
  // The same name is set again, so that it stays whatever happens to an anchor.
  return newName === repository || !(isMirror || isSame(newName, repository));
}

/**
 * Throws unless Kustomize will give each image its version, and every other image what it had. Gives the image that
 * each workload will run, where that is under another name than the release's.
 */
export function checkImages(
  file: YamlFile,
  before: ImageEntry[],
  all: ImageAssignment[],
): Record<string, string> {
  const after = imageEntries(file);
  const renamed: Record<string, string> = {};
  const ours = new Map<number, ImageAssignment>();
  for (const assignment of all) {
    const { of, key, value } = assignment;
    const { tag, digest } = splitImage(value);
    for (const entry of findEntries(file, after, assignment, all)) {
      const at = after.indexOf(entry);
      ours.set(at, assignment);
      const { image, through } = transformImage(after, entry.name);
      const { repository } = splitImage(image);
      const version = tag ?? (digest ? '' : 'latest');
      if (image !== joinImage(repository, version, digest))
        throw refusal(file.path, `the image ${key}`, {
          cause: `the entry ${after[through.at(-1) ?? at].name} under "images" comes later, and would turn it into ${image}`,
          fix: 'Remove that entry, or move it up',
        });
      if (!isSame(image, value)) renamed[of.name] ??= image;
    }
  }

  const names = new Set([...ours.keys()].map(at => after[at].name));
  const renaming = before.filter(
    ({ name, newName }) => newName && !names.has(name),
  );
  for (const { name } of renaming) {
    const old = transformImage(before, name);
    const now = transformImage(after, name);
    const edited = now.through.find(at => ours.has(at));
    if (edited === undefined || old.image === now.image) continue;
    // An entry that already led to the edited one is a name for the same image.
    if (old.through.some(at => before[at].name === after[edited].name))
      continue;
    throw refusal(file.path, `the image ${ours.get(edited)?.key}`, {
      cause: `its entry under "images" would also turn ${name} into ${now.image}`,
      fix: `Put an entry for ${after[edited].name} above that of ${name}`,
    });
  }
  return renamed;
}

function isSame(a: string, b: string): boolean {
  return a !== '' && repositoryOf(a) === repositoryOf(b);
}
