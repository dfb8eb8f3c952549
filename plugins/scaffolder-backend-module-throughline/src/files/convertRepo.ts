import { posix } from 'node:path';
import type { LoggerService } from '@backstage/backend-plugin-api';
import { InputError } from '@backstage/errors';
import { formatProblem } from '@throughline/backstage-plugin-common';
import {
  convertFile,
  convertKeptn,
  decodeText,
  lineEndOf,
  type ConvertedFile,
  type SourceFile,
} from '@throughline/backstage-plugin-spec';
import {
  API_VERSION,
  CONTEXT_FILE,
  ourDocument,
  toYaml,
} from './composeSource';
import { editorOf, valueAt } from './documents';
import type { SourceDraft } from './SourceDraft';
import type { Workspace } from './Workspace';

const KEPTN_DOCUMENT = /apiVersion\W{1,9}(lifecycle|metrics)\.keptn\.sh\//;

/** Adds the repo's FIAAS spec to the draft, if it has one. Gives its path. */
export async function convertFiaas(
  draft: SourceDraft,
  input: { name: string; fiaasPath?: string; image?: string },
  logger: LoggerService,
): Promise<string[]> {
  const { name, fiaasPath, image } = input;
  const [file, second] = await readAll(
    draft.workspace,
    fiaasPath
      ? [fiaasPath]
      : ['fiaas.yml', 'fiaas.yaml', 'paas.yml', 'paas.yaml'],
  );
  if (second)
    throw new InputError(
      `The repo has both ${file.path} and ${second.path}. Set fiaasPath to the one to convert.`,
    );
  if (!file && fiaasPath)
    throw new InputError(`There is no ${fiaasPath}. Correct fiaasPath.`);
  if (!file) return [];

  const editor = editorOf(
    { path: file.path, content: textOf(convertFile(file), logger) },
    `The image cannot be set safely in ${file.path}. Write it there, and leave image out.`,
  );
  const { documents } = editor;
  const index = documents.findIndex(
    value => valueAt(value, ['version']) && !valueAt(value, ['apiVersion']),
  );
  if (index < 0)
    throw new InputError(
      `${file.path} is no app's spec. Set fiaasPath to a fiaas.yml or a FIAAS Application.`,
    );
  if (image) {
    const stated = valueAt(documents[index], ['image']);
    if (stated && stated !== image && !draft.overwrite)
      throw new InputError(
        `${file.path} already names the image ${stated}. Leave image out, or set overwrite: true.`,
      );
    editor.set([index, 'image'], image);
  }

  // Under FIAAS's own file name, lint forgives what FIAAS did.
  const own = {
    path: `${name}.yaml`,
    content: withLineEndsOf(file, editor.text),
  };
  const isClean =
    own.path !== CONTEXT_FILE &&
    !draft
      .parse([own])
      .problems.some(
        problem => problem.severity === 'error' && problem.file === own.path,
      );
  draft.add([isClean ? own : { ...own, path: 'fiaas.yml' }]);
  return [file.path];
}

/** Adds the repo's Keptn definitions to the draft, if it has any. Gives their paths. */
export async function convertKeptnFiles(
  draft: SourceDraft,
  {
    name,
    keptnPath,
    pipeline,
  }: { name: string; keptnPath?: string; pipeline?: string },
  logger: LoggerService,
): Promise<string[]> {
  const { workspace, folder } = draft;
  const files: SourceFile[] = [];
  for (const path of await workspace.findYaml(
    workspace.normalize(keptnPath || '.'),
  )) {
    // The source folder's own are read as they are.
    if (posix.dirname(path) === folder) continue;
    const content = await workspace.read(path);
    if (!content) continue;
    const text = decodeText(content);
    if (KEPTN_DOCUMENT.test(text)) files.push({ path, content });
    else if (text.includes('\0'))
      logger.warn(
        `${path} is not UTF-8, or UTF-16 with a byte order mark, so it is not converted. If it is Keptn's, save it as UTF-8.`,
      );
  }
  const converted = convertKeptn(files);
  if (!converted && keptnPath)
    throw new InputError(
      `${keptnPath} holds nothing of Keptn's to convert. Correct keptnPath.`,
    );
  if (!converted) return [];

  // The manifests that share those files stay where they are, and may hold secrets.
  const ours = textOf(converted, logger)
    .split(/^(?=---(?:\s|$))/m)
    .filter(content =>
      editorOf({ path: CONTEXT_FILE, content }).documents.some(
        value => valueAt(value, ['apiVersion']) === API_VERSION,
      ),
    );
  if (ours.length === 0) return [];
  const text = ours.join('').replace(/^---\n/, '');
  const content = withLineEndsOf(
    files[0],
    pipeline ? withPipeline(text, name, pipeline) : text,
  );
  draft.add([{ path: CONTEXT_FILE, content }]);
  return files.map(({ path }) => path);
}

function withPipeline(content: string, app: string, pipeline: string): string {
  const editor = editorOf({ path: CONTEXT_FILE, content });
  const { documents } = editor;
  const index = documents.findIndex(
    value => valueAt(value, ['kind']) === 'AppContext',
  );
  if (index >= 0) editor.set([index, 'spec', 'pipeline'], pipeline);
  else
    editor.putDocument(
      documents.length,
      toYaml(ourDocument('AppContext', app, { pipeline })),
    );
  return editor.text;
}

async function readAll(
  workspace: Workspace,
  paths: string[],
): Promise<SourceFile[]> {
  const files: SourceFile[] = [];
  for (const path of paths) {
    const content = await workspace.read(path);
    if (content) files.push({ path: workspace.normalize(path), content });
  }
  return files;
}

function textOf(
  { text, problems }: ConvertedFile,
  logger: LoggerService,
): string {
  const lines = problems.map(formatProblem);
  if (text === undefined)
    throw new InputError(
      `Nothing was written, because of these problems. Fix them, or choose other files with fiaasPath or keptnPath.\n${lines.join('\n')}`,
    );
  for (const line of lines) logger.warn(line);
  return text;
}

function withLineEndsOf({ content }: SourceFile, text: string): string {
  return text.replaceAll('\n', lineEndOf(decodeText(content)));
}
