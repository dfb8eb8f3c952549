import { textOf } from '../yaml/documents';
import { flattenChart } from './chartFiles';
import type { LoadedRelease } from './loadRelease';

const LOOKUP = /(?<![\w.$"-])lookup(?![\w."-])/;
const CLOCK =
  /(?<![\w.$"-])(?:now|ago|date|dateInZone|date_in_zone|htmlDate(?:InZone)?)(?![\w."-])/;
// `keys` and `values` give a map's in no fixed order.
const CHANCE =
  /(?<![\w.$"-])(?:rand[A-Z]\w*|gen[A-Z]\w*|uuidv4|shuffle|htpasswd|bcrypt|encryptAES|keys|values)(?![\w."-])/;

/** What a chart may depend on beyond its inputs. A call that is never reached counts too. */
export interface FunctionsCalled {
  lookup: boolean;
  clock: boolean;
  chance: boolean;
  /** It reads `.Capabilities.APIVersions`. */
  apiVersions: boolean;
}

/** With its values, and its other files, which `tpl` may run as templates. */
export function textsOf({
  chart,
  valueFiles,
  values,
}: LoadedRelease): string[] {
  return [
    ...flattenChart(chart.root).map(([, content]) => textOf(content)),
    ...valueFiles.map(({ content }) => textOf(content)),
    values,
  ];
}

export function functionsCalled(release: LoadedRelease): FunctionsCalled {
  const actions = textsOf(release)
    .flatMap(text => text.split('{{').slice(1))
    .filter(rest => !/^-?\s*\/\*/.test(rest))
    .map(rest =>
      rest.slice(0, rest.includes('}}') ? rest.lastIndexOf('}}') : undefined),
    )
    .join('\n')
    .replace(/\\[nt]|^-/gm, ' ');
  return {
    lookup: LOOKUP.test(actions),
    clock: CLOCK.test(actions),
    chance: CHANCE.test(actions),
    apiVersions: actions.includes('APIVersions'),
  };
}
