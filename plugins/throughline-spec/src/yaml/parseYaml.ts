import { Composer, Lexer, LineCounter, Parser, type CST } from 'yaml';
import { SOURCE_LIMITS } from '../limits';
import { explainSyntaxError, findTelltale } from './syntaxErrors';
import {
  tooDeep,
  UnreadableYaml,
  type Budget,
  type Tree,
  type YamlFault,
} from './tree';
import { TreeBuilder } from './TreeBuilder';

export interface YamlDocument {
  tree: Tree;
  faults: YamlFault[];
}

export interface YamlFile {
  documents: YamlDocument[];
  /** Why some or all of the file's documents are missing. */
  unreadable: YamlFault[];
  position(offset: number): { line: number; column: number };
}

export function parseYaml(text: string, budget: Budget): YamlFile {
  const lines = new LineCounter();
  lines.addNewLine(0);
  const file: YamlFile = {
    documents: [],
    unreadable: [],
    position(offset) {
      const { line, col } = lines.linePos(offset);
      return { line, column: col };
    },
  };
  if (text.includes('\0')) {
    file.unreadable.push({
      offset: 0,
      message: 'the file is not UTF-8, or UTF-16 with a byte order mark',
      fix: 'Save it as UTF-8.',
    });
    return file;
  }

  // The failsafe schema leaves every scalar as text; the tree finds repeated keys in linear time.
  const composer = new Composer({
    schema: 'failsafe',
    uniqueKeys: false,
    merge: false,
  });
  let telltale: YamlFault | undefined;
  try {
    for (const document of composer.compose(tokenize(text, lines, budget))) {
      // Errors after a document's first are mostly its consequences.
      if (document.errors.length > 0) {
        if (file.unreadable.length === 0) telltale = findTelltale(text);
        file.unreadable.push(
          telltale ?? explainSyntaxError(document.errors[0]),
        );
        if (file.unreadable.length > SOURCE_LIMITS.problems) break;
        continue;
      }
      const builder = new TreeBuilder(budget);
      const tree = builder.build(document.contents, document.range[0]);
      if (tree.value !== null)
        file.documents.push({ tree, faults: builder.faults });
    }
  } catch (cause) {
    if (!(cause instanceof UnreadableYaml)) throw cause;
    file.unreadable.push(cause.fault);
  }
  return file;
}

/** Watches the depth while parsing, because composing recurses and would overflow the stack first. */
function* tokenize(
  text: string,
  lines: LineCounter,
  budget: Budget,
): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  for (const lexeme of new Lexer().lex(text)) {
    if (--budget.tokens < 0) {
      const message = `the source has more than ${SOURCE_LIMITS.tokens} YAML tokens`;
      throw new UnreadableYaml({
        offset: parser.offset,
        message,
        fix: 'Keep only specs and context in the source folder.',
      });
    }
    yield* parser.next(lexeme);
    // Besides collections, the stack holds the document and the current scalar.
    if (parser.stack.length > SOURCE_LIMITS.depth + 2)
      throw tooDeep(parser.offset);
  }
  yield* parser.end();
}
