import type { Problem } from '@throughline/backstage-plugin-common';
import { SOURCE_LIMITS } from '../limits';
import { compareText } from '../values/names';
import { decode } from '../yaml/decode';
import type { Budget } from '../yaml/tree';
import { classify, type Role, type SpecPolicy } from './classify';
import { deprecationOf } from './deprecations';
import { fullBudget, openFile, sizeOf } from './openFile';
import type { SourceDocument } from './SourceDocument';

/** One file of an app's source. */
export interface SourceFile {
  /** Relative to the source folder, with `/` between its parts. */
  path: string;
  content: Uint8Array | string;
}

export interface FoundDocument {
  role: Role;
  document: SourceDocument;
}

export function withRole(
  found: FoundDocument[],
  ...roles: Role[]
): SourceDocument[] {
  return found
    .filter(({ role }) => roles.includes(role))
    .map(({ document }) => document);
}

export interface SourceDocuments {
  /** In order of file and line. */
  found: FoundDocument[];
  /** False if something could not be read, so that what seems to be missing may only be hidden. */
  complete: boolean;
  /** Whether what could not be read might define a check. */
  checksHidden: boolean;
}

const MAY_HOLD_CONTEXT =
  /apiVersion\W{1,9}\S{0,40}(throughline|keptn)|kind\W{1,9}(AppContext|Keptn)/i;

/** Whether a path, relative to the source folder, is a YAML file directly in it. */
export function isSourceFile(path: string): boolean {
  // macOS and Emacs leave ._api.yaml and .#api.yaml beside api.yaml.
  return /^(?!\.[_#])[^/]+\.ya?ml$/i.test(path);
}

/** The workload that a spec file describes, or undefined if it is named by the app. */
export function workloadOfFile(path: string): string | undefined {
  const stem = path
    .slice(path.lastIndexOf('/') + 1)
    .replace(/\.(ya?ml|json)$/i, '');
  return stem === 'fiaas' || stem === 'paas' ? undefined : stem;
}

/** Finds our documents in the files, in an order that does not depend on the order given. */
export function readDocuments(
  files: SourceFile[],
  repoRoot: boolean,
  problems: Problem[],
): SourceDocuments {
  const documents: SourceDocuments = {
    found: [],
    complete: true,
    checksHidden: false,
  };
  const refuse = (problem: Omit<Problem, 'severity'>): SourceDocuments => {
    problems.push({ severity: 'error', ...problem });
    documents.complete = false;
    documents.checksHidden = true;
    return documents;
  };

  // A repo's root is full of other tools' YAML, whose size and syntax are none of our business.
  const ours = files
    .filter(
      file =>
        specPolicy(file, repoRoot) !== 'never' ||
        MAY_HOLD_CONTEXT.test(decode(file.content)),
    )
    .sort((a, b) => compareText(a.path, b.path));
  const fix = 'Keep only specs and context in the source folder.';
  if (ours.length > SOURCE_LIMITS.files) {
    return refuse({
      message: `the source has ${ours.length} files, and the limit is ${SOURCE_LIMITS.files}`,
      fix,
    });
  }

  const budget = fullBudget();
  let total = 0;
  for (const file of ours) {
    // A file that is too large by itself is refused by name, unread.
    if (sizeOf(file) <= SOURCE_LIMITS.fileBytes) total += sizeOf(file);
    else documents.checksHidden = true;
    if (total > SOURCE_LIMITS.totalBytes) {
      return refuse({
        message: `the files together are larger than ${SOURCE_LIMITS.totalBytes} bytes`,
        fix,
      });
    }
    readFile(file, specPolicy(file, repoRoot), budget, documents, problems);
    if (budget.tokens < 0) return { ...documents, checksHidden: true };
  }
  return documents;
}

function specPolicy({ path }: SourceFile, repoRoot: boolean): SpecPolicy {
  if (workloadOfFile(path) === undefined) return 'expected';
  return repoRoot ? 'never' : 'versioned';
}

function readFile(
  file: SourceFile,
  policy: SpecPolicy,
  budget: Budget,
  documents: SourceDocuments,
  problems: Problem[],
): void {
  const before = problems.length;
  const opened = openFile(file, problems, budget);
  if (problems.length > before) {
    documents.complete = false;
    documents.checksHidden ||= /kind\W{1,9}(Task|Evaluation|Keptn)/.test(
      decode(file.content),
    );
  } else if (opened.length === 0 && policy !== 'never') {
    const fix =
      'Remove it; or, for a workload with every default, write version: 3.';
    problems.push({
      severity: 'warning',
      message: 'the file is empty',
      fix,
      file: file.path,
      line: 1,
      column: 1,
    });
  }

  for (const document of opened) {
    const classification = classify(document.value, policy);
    if (
      classification.role === 'ignored' ||
      classification.role === 'refused'
    ) {
      if (classification.finding) document.add(classification.finding);
      if (classification.role === 'refused') documents.complete = false;
    } else {
      // How grave a spec's faults are depends on whether it is FIAAS's.
      if (classification.role !== 'spec') document.reportFaults(false);
      const deprecation = deprecationOf(classification.role, document.value);
      if (deprecation) document.add(deprecation);
      documents.found.push({ role: classification.role, document });
    }
  }
}
