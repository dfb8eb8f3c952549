import { ConfigReader } from '@backstage/config';
import { Pipelines } from '../config/Pipelines';
import { readSettings } from '../config/settings';
import { targetOf } from '../engine/promotion/targetOf';
import {
  BUILT_IN_DRIVERS,
  DEFAULT_DRIVER,
  WORKLOAD_KINDS,
} from '../wiring/builtIn';
import { createRegistries } from '../wiring/createRegistries';

/** `throughline` is that key of app-config. */
export const settingsOf = (throughline: object = {}) =>
  readSettings(new ConfigReader({ throughline } as any), BUILT_IN_DRIVERS);

export const pipelinesOf = (throughline: object) =>
  new Pipelines(settingsOf(throughline), BUILT_IN_DRIVERS, DEFAULT_DRIVER);

/** The stage `dev` of the only pipeline, with these settings. */
export const stageWith = (settings: object = {}) =>
  pipelinesOf({
    pipelines: {
      default: {
        stages: [
          { name: 'dev', cluster: 'local', namespace: 'shop-dev', ...settings },
        ],
      },
    },
  }).allStages()[0];

/** What a rollout of `shop` stores of that stage. */
export const targetWith = (settings: object = {}) =>
  targetOf({ name: 'shop', entity: {} } as any, stageWith(settings));

const repo = 'https://git.example.com/acme/deploy';

/** A stage's settings for the git driver. By default it commits rendered objects. */
export const viaGit = (git: object = { path: 'shop' }) => ({
  driver: 'git',
  git: { repo, ...git },
});

export const VIA_ARGOCD = { driver: 'argocd', argocd: { application: 'shop' } };

/** Git with a pull request, and then a sync. */
export const VIA_GIT_AND_ARGOCD = {
  ...VIA_ARGOCD,
  ...viaGit({ path: 'shop', pullRequest: true }),
};

/** The real drivers and checks, with only the services that a test gives. Their pure parts need none. */
export const registriesOf = (services: object = {}, modules: object = {}) =>
  createRegistries(
    {
      settings: settingsOf(),
      observer: { kinds: WORKLOAD_KINDS },
      ...services,
    } as any,
    { drivers: [], checkKinds: [], ...modules },
  );
