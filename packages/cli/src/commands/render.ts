import {
  explainInvalidImage,
  explainInvalidName,
  isContextOnly,
  renderWorkload,
  resolvePlatform,
  type Manifest,
} from '@throughline/backstage-plugin-spec';
import { Option, type Command } from 'commander';
import { Document, visit } from 'yaml';
import { pairsOption } from '../arguments';
import {
  readPlatform,
  withPlatformOptions,
  type PlatformFlags,
} from '../readPlatform';
import { readShared, sharedOption, type SharedFlags } from '../readShared';
import { readSource } from '../readSource';
import { json, linesOf, problemLines, type Screen } from '../Screen';
import { printable, Refusal } from '../Terminal';

interface Flags extends PlatformFlags, SharedFlags {
  stage?: string;
  namespace?: string;
  image?: Record<string, string>;
  app?: string;
  output: 'yaml' | 'json';
}

export function addRender(program: Command, terminal: Screen): void {
  withPlatformOptions(program.command('render'))
    .description('print the Kubernetes objects that the specs give, offline')
    .argument('<path>', 'a folder, a file or a FIAAS Application')
    .option('--stage <stage>', "use this stage's overrides")
    .option(
      '--namespace <namespace>',
      `default: an Application's own, else APP-STAGE, or "default" with no stage`,
    )
    .addOption(pairsOption('--image <WORKLOAD=IMAGE>', "a workload's image"))
    .addOption(sharedOption())
    .option(
      '--app <app>',
      "the app's name; default: the context's, or the folder's",
    )
    .addOption(
      new Option('-o, --output <format>', 'json is a Kubernetes List')
        .choices(['yaml', 'json'])
        .default('yaml'),
    )
    .action((path: string, flags: Flags) => {
      const items = render(path, flags, terminal);
      terminal.out(
        flags.output === 'json'
          ? json({ apiVersion: 'v1', kind: 'List', items })
          : linesOf(items.map(toYaml).join('---\n').trimEnd()),
      );
    });
}

function toYaml(item: Manifest): string {
  // kubectl reads YAML 1.1, where an unquoted "no" or "on" is not text.
  const document = new Document(item, {
    compat: 'yaml-1.1',
    aliasDuplicateObjects: false,
  });
  visit(document, {
    // What the screen escapes means the same only between double quotes.
    Scalar(_, scalar) {
      if (
        typeof scalar.value === 'string' &&
        printable(scalar.value) !== scalar.value
      )
        scalar.type = 'QUOTE_DOUBLE';
    },
  });
  return document.toString();
}

function render(path: string, flags: Flags, terminal: Screen): Manifest[] {
  const platform = readPlatform(flags, terminal) ?? resolvePlatform();
  const source = readSource(path, {
    ...flags,
    platform,
    shared: readShared(flags, terminal),
  });
  const { app, definition, problems, origin: application } = source;
  for (const problem of problems) terminal.err(problemLines(problem));
  if (!definition) throw new Refusal('Nothing was rendered.');
  const names = definition.workloads.map(({ name }) => name);
  const specs = definition.workloads.filter(({ named }) => !named);
  if (specs.length === 0 && !isContextOnly(definition))
    throw new Refusal(
      `${path} only names what Helm or Kustomize renders. Use helm template or kustomize build; throughline lint checks these files.`,
    );
  if (names.length === 0)
    throw new Refusal(
      `${path} holds no spec. Name a file with "version: 3", or its folder.`,
    );

  const images = new Map(Object.entries(flags.image ?? {}));
  for (const [name, image] of images) {
    if (!names.includes(name))
      throw new Refusal(
        `--image: there is no workload "${name}". Use one of ${names.join(', ')}.`,
      );
    refuseIf(`--image "${image}"`, explainInvalidImage(image));
  }
  const stage = flags.stage ?? 'default';
  const namespace =
    flags.namespace ??
    source.namespace ??
    (flags.stage ? `${app}-${stage}` : 'default');
  refuseIf(`The stage "${stage}"`, explainInvalidName(stage));
  refuseIf(`The namespace "${namespace}"`, explainInvalidName(namespace));

  for (const { name, named } of definition.workloads)
    if (named) terminal.err(`${name} is left out: it has no spec.`);
  return specs.flatMap(workload => {
    const image = images.get(workload.name) ?? workload.image;
    if (!image)
      throw new Refusal(
        `${workload.file} has no image. Add --image ${workload.name}=IMAGE.`,
      );
    return refusing(workload.file, () =>
      renderWorkload({
        app,
        stage,
        namespace,
        workload,
        image,
        platform,
        application,
      }),
    );
  });
}

function refuseIf(subject: string, cause: string | undefined): void {
  if (cause) throw new Refusal(`${subject} is not valid: ${cause}.`);
}

function refusing<T>(subject: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new Refusal(
      `${subject}: ${error instanceof Error ? error.message : error}`,
    );
  }
}
