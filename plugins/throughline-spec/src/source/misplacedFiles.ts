import type { Problem } from '@throughline/backstage-plugin-common';
import { classify } from '../documents/classify';
import { isKeptn } from '../documents/classifyKeptn';
import {
  isSourceFile,
  workloadOfFile,
  type SourceFile,
} from '../documents/files';
import { fullBudget, openFile } from '../documents/openFile';
import type { SourceDocument } from '../documents/SourceDocument';
import {
  hasOnlySpecKeys,
  hasSpecKey,
  specVersionOf,
} from '../documents/specShape';
import { SOURCE_LIMITS } from '../limits';
import { suggest } from '../lint/suggest';
import { isMap } from '../values/maps';
import { decode } from '../yaml/decode';
import type { FolderKind } from './unusableFiles';

// A misplaced file, or stray, holds a spec or context but is not read: it is in a subfolder, or has another extension.

const DEEPEST = 4;

/** Endings that people and their editors give a file that is switched off, or still being written. */
const SWITCHED_OFF =
  /(~|\.(bak|backup|old|orig|rej|off|disabled|swp|new|tmp|example|sample|dist|template|tmpl|tpl|md))$/i;

/** `..data` is a mounted ConfigMap's own copy of its files, and `.throughline` is another app's source. */
const NOT_OURS = /^(\.\..*|\.git|\.throughline|node_modules)$/;

/** Whether a subfolder, relative to the source folder, is searched for misplaced specs and context. */
export function mayHoldStrays(folder: string): boolean {
  const parts = folder.split('/');
  return (
    parts.length <= DEEPEST &&
    !parts.some(part => NOT_OURS.test(part) || SWITCHED_OFF.test(part))
  );
}

/** Picks, from one listing of a source folder and within its limits, the files that could be a misplaced spec or context. */
export function strayFilter(): (path: string, size: number) => boolean {
  let files: number = SOURCE_LIMITS.files;
  let bytes: number = SOURCE_LIMITS.totalBytes;
  return (path, size) => {
    const fits = files > 0 && size <= Math.min(bytes, SOURCE_LIMITS.fileBytes);
    if (!fits || !mayBeMisplaced(path)) return false;
    files--;
    bytes -= size;
    return true;
  };
}

function mayBeMisplaced(path: string): boolean {
  const slash = path.lastIndexOf('/');
  const name = path.slice(slash + 1);
  if (slash >= 0 && !mayHoldStrays(path.slice(0, slash))) return false;
  if (isSourceFile(path) || /^\.[_#]/.test(name) || SWITCHED_OFF.test(name))
    return false;
  const extensions = name.split('.').slice(1);
  return (
    extensions.length === 0 ||
    extensions.some(ending => suggest(ending, ['yaml', 'yml', 'json', 'txt']))
  );
}

/** One problem for each of the files that holds a spec or context. */
export function findMisplacedFiles(
  files: SourceFile[],
  folder: FolderKind,
): Problem[] {
  if (folder === 'root') return [];
  const budget = fullBudget();
  return files.flatMap(file => {
    if (!/version|kind/.test(decode(file.content))) return [];
    const document = openFile(file, [], budget).find(isOursOrKeptns);
    if (!document) return [];
    // Those tools' users keep a copy for each environment in folders of their own.
    const isExpected =
      (folder === 'fiaasOrKeptn' || folder === 'mixed') &&
      isFiaasOrKeptn(document);
    return {
      severity: isExpected ? 'warning' : 'error',
      file: file.path,
      ...explain(file.path),
    };
  });
}

function isOursOrKeptns({ value }: SourceDocument): boolean {
  const { role } = classify(value, 'versioned');
  if (role !== 'spec') return role !== 'ignored' && role !== 'refused';
  // Lock files, source maps and Terraform's state have such a version too.
  return (
    isMap(value) &&
    specVersionOf(value) !== undefined &&
    (hasOnlySpecKeys(value) || hasSpecKey(value))
  );
}

/** Whether a document is Keptn's, or in FIAAS's file. */
export function isFiaasOrKeptn({ file, value }: SourceDocument): boolean {
  return (
    workloadOfFile(file) === undefined ||
    (isMap(value) &&
      isKeptn(String(value.apiVersion ?? ''), String(value.kind ?? '')))
  );
}

function explain(path: string): Pick<Problem, 'message' | 'fix'> {
  const off =
    'If it is not meant to be used, delete it or add .bak to its name.';
  return path.includes('/')
    ? {
        message:
          'this spec or context is in a subfolder, and only files directly in the source folder are read',
        fix: `Move it up into the source folder, or list the files to read in the annotation throughline.dev/source. ${off}`,
      }
    : {
        message:
          'this spec or context is not read, because its name does not end in .yaml or .yml',
        fix: `Rename it to ${path.split('.')[0] || 'api'}.yaml. ${off}`,
      };
}
