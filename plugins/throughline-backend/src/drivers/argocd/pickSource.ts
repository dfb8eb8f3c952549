import { StepFailure } from '@throughline/backstage-plugin-node';
import type { Assignment } from '@throughline/backstage-plugin-spec';
import { sourcesOf, type Application, type Source } from './application';

const SELECTABLE = ['name', 'repoURL', 'chart', 'path', 'ref'] as const;
const TOOLS = { 'helm-value': 'Helm', 'kustomize-image': 'Kustomize' } as const;

/** The index of the one source that an assignment is for. Throws, listing the sources, if there is none or more. */
export function pickSource(
  application: Application,
  assignment: Assignment,
): number {
  const { source: selector, of, field } = assignment;
  const sources = sourcesOf(application.spec);
  const tool = field === 'revision' ? undefined : TOOLS[field];
  const title = `Application ${application.metadata.name}`;
  const selected = [...sources.keys()].filter(index =>
    SELECTABLE.every(
      key =>
        selector?.[key] === undefined ||
        plain(key, selector[key]) === plain(key, sources[index][key]),
    ),
  );
  const suited = selected.filter(index =>
    tool
      ? (toolOf(application, index) ?? tool) === tool
      : sources[index].chart === of.name,
  );
  const known = suited.filter(
    index => tool && toolOf(application, index) === tool,
  );
  const found =
    [known, suited].find(narrower => narrower.length > 0) ?? selected;
  if (found.length !== 1)
    throw new StepFailure(
      `${found.length === 0 ? 'no source' : 'more than one source'} of ${title} fits ${of.kind} ${of.name}${
        selector ? ` (${describe(selector)})` : ''
      }. Pick one under set.source; it has ${sources.map(source => `{ ${describe(source)} }`).join(', ') || 'none'}`,
    );
  // Argo CD refuses a source with the settings of two tools, and takes settings as the choice of a tool.
  if (tool && suited.length === 0)
    throw new StepFailure(
      `${of.kind} ${of.name} is set through ${tool}, but ${sourceIdOf(sources[found[0]])} of ${title} is of type ${toolOf(application, found[0])}. Change its "set"`,
    );
  return found[0];
}

export function sourceIdOf({
  name,
  repoURL,
  chart,
  path,
  ref,
}: Source): string {
  const within = chart ?? path ?? ref;
  return `source ${name ?? `${plain('repoURL', repoURL)}${within ? `#${within}` : ''}`}`;
}

/** Undefined where only the repo's files could tell, and Argo CD has not yet read them. */
function toolOf(
  { spec, status }: Application,
  index: number,
): string | undefined {
  const source = sourcesOf(spec)[index];
  if (source.plugin) return 'Plugin';
  if (source.chart || source.helm) return 'Helm';
  if (source.kustomize) return 'Kustomize';
  if (source.directory) return 'Directory';
  if (source.ref && !source.path) return 'Reference';
  const compared = sourcesOf(status?.sync?.comparedTo).at(index);
  if (!compared || sourceIdOf(compared) !== sourceIdOf(source))
    return undefined;
  return (
    (spec.sources?.length
      ? status?.sourceTypes?.[index]
      : status?.sourceType) || undefined
  );
}

function describe(source: Partial<Source>): string {
  return SELECTABLE.flatMap(key =>
    source[key] === undefined ? [] : `${key}: ${withoutLogin(source[key])}`,
  ).join(', ');
}

function plain(key: (typeof SELECTABLE)[number], value = ''): string {
  if (key === 'repoURL')
    return withoutLogin(value)
      .toLowerCase()
      .replace(/(?<!\/)\/+$/, '')
      .replace(/\.git$/, '');
  return key === 'path'
    ? value.replace(/^\.\//, '').replace(/(?<!\/)\/+$/, '')
    : value;
}

function withoutLogin(url: string): string {
  return url.replace(/^(https?:\/\/)[^/]*@/, '$1');
}
