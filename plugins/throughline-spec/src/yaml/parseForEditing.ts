import {
  parseAllDocuments,
  type Document,
  type Scalar,
  type YAMLError,
} from 'yaml';
import { Resolver, Unresolvable, type MergeRule } from './Resolver';
import { findTelltale } from './syntaxErrors';
import { NULL, type Leaf, type Value } from './values';

/** A list of a file's documents, by each rule for merge keys. An empty file has one, which is null. */
export type Readings = Record<MergeRule, Value>;

export interface ParsedFile {
  text: string;
  documents: Document.Parsed[];
  readings: Readings;
  leaves: WeakMap<Scalar, Leaf>;
}

export function parseForEditing(
  text: string,
  uniqueKeys: boolean,
): ParsedFile | { message: string; line?: number } {
  if (text.includes('\0')) return { message: 'it is not UTF-8 text' };
  if (/\r(?!\n)/.test(text))
    return { message: 'its lines must end in LF or CRLF, not in CR alone' };
  const documents = parseAllDocuments(text, {
    uniqueKeys,
    resolveKnownTags: false,
    logLevel: 'error',
  });
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) return explain(text, error);

  const leaves = new WeakMap<Scalar, Leaf>();
  const read = (rule: MergeRule): Value =>
    documents.length === 0
      ? [{ value: NULL }]
      : documents.map(({ contents }) => ({
          value: new Resolver(text, rule, leaves).resolve(contents),
        }));
  try {
    const writtenKey = read('writtenKey');
    const laterLine = text.includes('<<') ? read('laterLine') : writtenKey;
    return { text, documents, readings: { writtenKey, laterLine }, leaves };
  } catch (cause) {
    if (cause instanceof Unresolvable) return { message: cause.message };
    throw cause;
  }
}

function explain(text: string, error: YAMLError) {
  const telltale = findTelltale(text);
  if (!telltale)
    return {
      message: error.message.split(':\n')[0],
      line: error.linePos?.[0].line,
    };
  const line = text.slice(0, telltale.offset).split('\n').length;
  return { message: `${telltale.message} at line ${line}`, line };
}
