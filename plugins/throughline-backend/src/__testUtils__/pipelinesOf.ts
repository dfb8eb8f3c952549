import { ConfigReader } from '@backstage/config';
import { Pipelines } from '../config/Pipelines';
import { readSettings } from '../config/settings';
import { BUILT_IN_DRIVERS, WORKLOAD_KINDS } from '../wiring/builtIn';
import { createRegistries } from '../wiring/createRegistries';

/** `throughline` is that key of app-config. */
export const settingsOf = (throughline: object = {}) =>
  readSettings(new ConfigReader({ throughline } as any), BUILT_IN_DRIVERS);

export const pipelinesOf = (throughline: object) =>
  new Pipelines(settingsOf(throughline), BUILT_IN_DRIVERS);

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
