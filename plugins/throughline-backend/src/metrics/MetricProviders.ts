import { InputError } from '@backstage/errors';
import type {
  MetricProvider,
  MetricProviderSettings,
} from '@throughline/backstage-plugin-node';
import type { Objective } from '@throughline/backstage-plugin-spec';
import type { ProviderConfig } from '../config/settings';
import { messageOf } from '../runtime/messageOf';
import { createPrometheus } from './prometheus';

export type ProviderTypes = Map<
  string,
  (settings: MetricProviderSettings) => MetricProvider
>;

export interface ConfiguredProvider {
  config: ProviderConfig;
  provider: MetricProvider;
}

/** The operator's providers. An objective only ever chooses among them, so no file can make the portal call an address. */
export class MetricProviders {
  readonly #all: ConfiguredProvider[];

  constructor(configs: ProviderConfig[], added: ProviderTypes) {
    const types: ProviderTypes = new Map([
      ['prometheus', createPrometheus],
      ...added,
    ]);
    this.#all = configs.map((config, index) => {
      try {
        const create = types.get(config.type);
        if (!create)
          throw new Error(
            `there is no type "${config.type}". Use ${[...types.keys()].join(' or ')}, or add it with a backend module`,
          );
        const { name, url, options } = config;
        return { config, provider: create({ name, url, options }) };
      } catch (error) {
        throw new Error(
          `throughline.metrics.providers[${index}] (${config.name}): ${messageOf(error)}`,
        );
      }
    });
  }

  /** The first that fits. Throws an `InputError` if none does. */
  find(
    wanted: Objective['provider'],
    { stage, cluster }: { stage: string; cluster: string },
  ): ConfiguredProvider {
    const here = this.#all.filter(
      ({ config }) =>
        config.stages?.includes(stage) !== false &&
        config.clusters?.includes(cluster) !== false,
    );
    const found = here.find(({ config }) =>
      'name' in wanted
        ? config.name === wanted.name
        : [config.url, ...config.aliases].some(
            url => url && withoutSlash(url) === withoutSlash(wanted.server),
          ),
    );
    if (found) return found;
    if ('server' in wanted) {
      throw new InputError(
        `the operator has not allowed the address ${wanted.server} in ${stage}. Ask for it to be a provider's url or alias in throughline.metrics.providers`,
      );
    }
    const names = [...new Set(here.map(({ config }) => config.name))];
    throw new InputError(
      `there is no provider "${wanted.name}" in ${stage}. ${names.length > 0 ? `Use ${names.join(' or ')}, or ask` : 'Ask'} the operator to add it to throughline.metrics.providers`,
    );
  }
}

function withoutSlash(url: string): string {
  return url.replace(/(?<!\/)\/+$/, '');
}
