import type { YamlPath } from '@throughline/backstage-plugin-spec';

/** The files of one commit. Paths start at the repo's root. */
export interface Tree {
  /** Undefined if there is no such file. Throws if it is a folder, a link, or not text. */
  read(path: string): Promise<string | undefined>;
  /** The names in a folder; those of folders end in a slash. */
  list(folder: string): Promise<string[]>;
}

export interface Change {
  /** Only those that differ. Undefined removes the file. */
  files: Map<string, string | undefined>;
  /** For people, a line each. */
  summary: string[];
}

/** One key that a value of the release goes to. */
export interface KeyEdit {
  path: YamlPath;
  /** Without one, the key is left as it is, but belongs to the earlier state. */
  value?: string;
  /** Its name in the summary. Without one it is left out there. */
  label?: string;
}

// These two are stored as JSON. See database/format.ts before changing them.

/** What a file held where one value of a release was set. */
export interface EarlierState {
  file: string;
  /** As `placeOfValue` names it. */
  place: string;
  keys: EarlierKey[];
}

export interface EarlierKey {
  /** From the top of its document. */
  path: YamlPath;
  /** Finds the image or chart at `path[1]` again, wherever it has moved in its list. */
  entry?: { name: string; nth: number };
  /** The value as YAML. Absent if there was no such key. */
  was?: string;
  /** How many of the maps and lists around it were missing too. */
  missingParents?: number;
  /** Whether the nearest key that was there had no value. */
  underNull?: true;
  /** A dependency's version in Chart.lock. */
  locked?: string;
}
